def test_a_text_is_described_with_no_audio(sqlite_service):
    answer = sqlite_service.admin.post("/v1/texts", json={"text": "Think, Blorfina. $5?"})
    think, name, price = answer.json()["words"]
    assert (think["ipa"], think["pronunciations"]) == ("θɪŋk", ["TH IH1 NG K"])
    assert think["phones"][0] == {"phone": "TH", "ipa": "θ", "letters": "Th", "letter_span": [0, 2]}
    assert (think["guessed"], name["guessed"], name["ends_sentence"]) == (False, True, True)
    assert (price["readings"][0], len(price["syllables"])) == ("five dollars", 3)


def test_the_accent_decides_what_is_shown(sqlite_service):
    answer = sqlite_service.admin.post("/v1/texts", json={"text": "hot car", "accent": "british"})
    assert [word["ipa"] for word in answer.json()["words"]] == ["hɒt", "kɑː"]


def test_the_accent_is_a_tokens_classs_and_otherwise_the_settings(make_service):
    def car(client):
        return client.post("/v1/texts", json={"text": "car"}).json()["words"][0]["ipa"]

    service = make_service(accent="british")
    service.admin.post("/v1/classes", json={"id": "7b", "accent": "american"})
    token = service.admin.post("/v1/tokens", json={"learner": "ana", "class": "7b"}).json()["token"]
    assert car(service.admin).endswith("ɑː")
    assert not car(service.client(token)).endswith("ɑː")


def test_a_text_that_an_upload_would_refuse_is_refused(sqlite_service):
    answer = sqlite_service.admin.post("/v1/texts", json={"text": "wind[W QQ]"})
    assert (answer.status_code, answer.json()["code"]) == (422, "bad_pronunciation")
