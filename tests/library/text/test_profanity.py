from wellheard.text.profanity import mask_profanity, profanity_in


def test_only_whole_words_are_masked():
    innocent = "Dickens, a class in Scunthorpe, passed the cocktail and the shiitake."
    assert mask_profanity(innocent) == innocent
    assert mask_profanity("Oh SHIT, it's fucking cold") == "Oh ****, it's ******* cold"


def test_a_word_of_the_text_is_left():
    assert (
        mask_profanity("the ass said crap", profanity_in("An Ass and a mule"))
        == "the ass said ****"
    )
