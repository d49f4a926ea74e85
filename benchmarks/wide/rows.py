"""What is timed, by the folder of `inputs.py` in which it happens.

`$n` is 1 at the usual size, and then 10. `$chess` is the id of a chess match, and so on.
"""

_SMALL = "--game gomoku --option size=9 --seed 1"

COMMANDS = {
    "empty": [
        "compete --help",
        "compete games",
        "compete games --json",
        "compete new bot ada --game gomoku",
        "compete new game tron.py",
        "compete new game tron",
        "compete risk map classic",
        "compete risk odds $((10 * n)) $((8 * n))",
        "compete risk simulate --battles $((1000 * n))",
        "compete import ../results.csv",
        "compete import ../results.pgn",
        "compete import ../games.pgn",
        f"compete run {_SMALL} --bot random --bot greedy --matches $((20 * n))",
        "compete run --game chess --bot random --bot b=random --matches $((2 * n))",
        f"compete compare random b=random {_SMALL} --matches $((20 * n))",
        f"compete tune mcts:iterations=3 exploration=0.1..2 {_SMALL} --option size=5"
        " --matches $((20 * n))",
        "seq $((200 * n)) | sed 's/.*/rock/' | compete play --game rpsls --against nash"
        " --option rounds=$((200 * n))",
        "(for i in $(seq $n); do echo START 15; echo BEGIN; done; echo END) | compete brain random",
        "python -c 'from compete import *'",
    ],
    "club": [
        "compete bots",
        "compete trust",
        "compete check bots/bot0.py --game rpsls --option rounds=$((2000 * n))",
        "compete check bots/bot0.py --game gomoku --profile --matches $((2 * n))",
        "compete check tron.py",
        "yes | compete debug $rpsls bots/bot0.py",
        "compete review $gomoku --bot greedy",
        "compete replay $rpsls",
        "compete replay $rpsls --json",
        "compete replay $rpsls --html",
        "compete replay $risk --html",
        "compete replay $chess --steps",
        "compete export $rpsls --format ferit",
        "compete export $go --format sgf",
        "compete export --run $chess_run --format pgn",
        "compete export --run $gomoku_run",
        "compete verify",
        "compete leaderboard",
        "compete kit --game gomoku",
        "compete risk train",
    ],
    "archive": [
        "compete matches",
        "compete matches --json",
        "compete matches --csv",
        "compete matches --faults",
        "compete matches --with bot7 --json",
        "compete matches --game chess",
        "compete leaderboard",
        "compete leaderboard --game results --csv --no-site",
        "compete replay $gomoku",
        "compete export $chess --format pgn",
        "compete void --match $gomoku --reason Late",
        "compete void --run $chess_run --reason Late",
        "compete withdraw bot7",
        f"compete run {_SMALL} --bot random --bot greedy",
    ],
    "handins": ["compete collect download.zip"],
    "class": [
        "compete collect download.zip",
        "compete bots",
        "compete run --rounds 1",
        "compete marks --sheet sheet.csv -o marked.csv",
        "compete feedback --zip feedback.zip",
        "compete similar --out similar.html",
    ],
    "contest": ["compete invite $(seq -f guest%g $((30 * n)))"],
}
"""Lines for the shell. Each gets its own copy of the folder."""

CALLS = {
    "empty": [
        "compete.run('gomoku', bots=['random', 'greedy'], matches=20 * n)",
        "env = compete.gym_env('rpsls', options={'rounds': 2000 * n}); env.reset()"
        "; [env.step(0) for _ in range(2000 * n)]",
        "env = compete.pettingzoo_env('rpsls', options={'rounds': 2000 * n}); env.reset()"
        "; [env.step(0) for _ in range(4000 * n)]",
    ],
    "club": [
        "compete.replay($rpsls)",
        "sum(1 for _ in compete.positions('gomoku'))",
        "sum(1 for _ in compete.positions('chess'))",
        "sum(1 for _ in compete.positions('rpsls'))",
        "compete.scores('openspiel/kuhn_poker')",
    ],
    "archive": ["compete.matches()", "compete.matches('chess')", "compete.ratings('results')"],
}

_SEATS = '"seats": [{}, {"bot": "random"}]'
_EITHER_SERVER = [
    "GET /",
    "GET /index.html",
    "GET /stamp",
    "GET /static/refresh.js",
    "GET /game-gomoku.html",
    "GET /pool-1.html",
    "GET /bots/1-$bot.html",
    "GET /replays/$gomoku.html",
    "GET /matches",
    "GET /matches?page=100000",
    "GET /matches?bot=$bot",
    "GET /matches?fault=any",
    "GET /matches-1.html",
    "GET /rules/gomoku",
    "GET /play",
    f'POST /play {{"game": "gomoku", {_SEATS}}}',
    "POST /play/$key/restart {}",
    "GET /play/$key",
    "GET /play/$key/updates",
    'POST /play/$key/move {"turn": 1, "move": [0, 0]}',
    "POST /play/$key/resign {}",
    'POST /reviews {"match": $gomoku, "bot": "greedy"}',
]

REQUESTS = {
    ("serve", "archive"): [
        *_EITHER_SERVER,
        "GET /game-results.html",
        "GET /bots/$results_pool-bot7.html",
        "GET /matches-$results_pool.html?bot=bot7&against=bot8",
        "GET /game-rpsls.html",
        "GET /replays/$rpsls.html",
        "GET /replays/$chess.html",
        "GET /replays/$risk.html",
        "GET /replays/$go.html",
    ],
    ("host", "contest"): [
        *_EITHER_SERVER,
        "GET /standings",
        "GET /screen",
        "GET /screen/matches/$gomoku",
        "GET /kit.zip",
        "GET /me",
        "GET /signin/$token",
        "GET /organiser",
        "GET /organiser/participant?name=team1",
        'POST /api/announcements {"text": "Lunch is here."}',
        "GET /api/announcements",
        "GET /announcements",
        "GET /api/standings",
        "GET /api/matches",
        "GET /api/matches?with=$bot",
        "GET /api/matches/$gomoku",
        "POST /api/submissions team0.py",
        "GET /api/submissions/$id",
        "GET /api/submissions/$id/upload",
        "compete submit team0.py --to $url --token $token",
        "GET /api/submissions/1/files",
        "POST /api/submissions/1/current {}",
        'POST /api/challenges {"opponent": "team1"}',
        'POST /api/join {"name": "newcomer", "key": "open"}',
        "POST /api/signout {}",
        'POST /api/organiser/invite {"names": "guest"}',
        'POST /api/organiser/storage {"name": "team1"}',
        'POST /api/organiser/recheck {"submission": $rejected, "give_up": true}',
        'POST /api/organiser/withdraw {"bot": "team2"}',
        'POST /api/organiser/void {"match": 2, "reason": "Late"}',
        'POST /api/organiser/pause {"paused": true}',
        "POST /api/organiser/deadline {}",
        'POST /api/organiser/final {"top": 8, "go_ahead": true}',
        "GET /final",
        "GET /final-$run",
        "POST /api/organiser/abandon {}",
    ],
}
"""For each server, in this order and once each, so that no page comes from its cache.

The keys of an answer's JSON can be named in later rows.
"""
