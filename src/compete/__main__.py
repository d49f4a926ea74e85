from compete.cli import main

main(prog_name="compete")
