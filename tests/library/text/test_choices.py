import pytest

from wellheard import TextError
from wellheard.text.choices import read_choices


def test_each_choice_is_read_as_a_text():
    options = read_choices(["a ship", "2 sheep"])
    assert [[word.readings[0] for word in words] for words in options] == [
        ["a", "ship"],
        ["two", "sheep"],
    ]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        (["ship"], "2 to 20"),
        ("ship", "2 to 20"),
        ([str(number) for number in range(21)], "2 to 20"),
        (["ship", " "], "Choice 2: The text has no words"),
        (["ship", "sheep " * 50], "Choice 2 has over"),
        (["right", "light", "Write"], '"right" and "Write" sound the same'),
    ],
)
def test_bad_choices_are_refused_with_the_cause(choices, cause):
    with pytest.raises(TextError, match=cause):
        read_choices(choices)
