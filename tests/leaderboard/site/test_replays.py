from hypothesis import given
from hypothesis import strategies as st
from played import random_match

from compete import Shape
from compete.leaderboard.site.frames import difference, frames_of

scenes = st.lists(st.builds(Shape, st.sampled_from("abcdef"), st.just("rect"), st.integers(0, 1)))


def rebuilt(before, parts):
    runs = ([p] if isinstance(p, Shape) else before[p[0] : p[0] + p[1]] for p in parts)
    return [shape for run in runs for shape in run]


@given(scenes, scenes)
def test_a_difference_rebuilds_any_scene_in_its_order(before, after):
    assert rebuilt(before, difference(before, after)) == after


def test_a_frame_holds_only_the_shapes_that_changed(registry):
    game = registry.game("gomoku")
    match = random_match(game, ["ada", "bob"])
    frames = frames_of(match, game)
    assert len(frames) == match.plies + 1 > 50
    assert max(len(frame.scene) for frame in frames[1:-1]) <= 5
