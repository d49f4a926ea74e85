import subprocess
import sys

PAGES_OF_NEW_OBJECTS = """
import sys
from compete.referee.host.heap import settle_heap

sizes = [100, 200, 300, 700] * 50
with_gaps = [[bytes(size) for _ in range(40)] for size in sizes]
for objects in with_gaps:
    del objects[20]
if sys.argv[1] == "settled":
    settle_heap()
new = [bytes(size) for size in sizes]
print(len({id(each) >> 12 for each in new}))
"""


def pages(heap):
    return int(subprocess.check_output([sys.executable, "-c", PAGES_OF_NEW_OBJECTS, heap]))


def test_new_objects_lie_side_by_side_once_the_heap_is_settled():
    assert pages("settled") < 40 < pages("as it is")
