from datetime import timedelta

from sqlalchemy import select, update

from tests.app.in_process import upload
from wellheard_app.tables import Teacher, Token, now


def sign_in(service, **credentials):
    browser = service.client()
    response = browser.post("/v1/session", json=credentials)
    if response.is_success:
        browser.headers["X-CSRF-Token"] = response.json()["csrf_token"]
    return browser, response


def new_teacher(service):
    wanted = {"id": "ms-lee", "name": "Ms Lee", "classes": ["7b"]}
    return service.admin.post("/v1/admin/teachers", json=wanted).json()["password"]


def expire_tokens(service):
    with service.store.transaction() as session:
        session.execute(update(Token).values(expires_at=now() - timedelta(seconds=1)))


def test_a_teacher_signs_in_works_and_signs_out(service):
    password = new_teacher(service)
    browser, response = sign_in(service, teacher="Ms-Lee", password=password)
    assert {"HttpOnly", "SameSite=strict"} <= set(response.headers["set-cookie"].split("; "))
    assert browser.get("/v1/me").json() == response.json()
    assert (response.json()["role"], response.json()["name"]) == ("teacher", "Ms Lee")
    assert [each["id"] for each in browser.get("/v1/classes").json()["items"]] == ["7b"]
    with service.store.session() as session:
        assert password not in session.scalar(select(Teacher.password_hash))

    copied = service.client()
    copied.cookies.update(browser.cookies)
    assert copied.post("/v1/classes", json={"id": "8a"}).json()["code"] == "csrf_failed"
    assert browser.post("/v1/classes", json={"id": "8a"}).json()["teachers"] == ["ms-lee"]
    assert browser.delete("/v1/session").status_code == 204
    assert copied.get("/v1/me").status_code == 401


def test_wrong_credentials_are_refused_alike(sqlite_service):
    password = new_teacher(sqlite_service)
    _, wrong_password = sign_in(sqlite_service, teacher="ms-lee", password="a guess")
    _, wrong_name = sign_in(sqlite_service, teacher="mr-roy", password=password)
    assert wrong_password.status_code == 401
    assert wrong_password.json() == wrong_name.json()
    assert sign_in(sqlite_service, key="wh_unknown")[1].status_code == 401
    assert sign_in(sqlite_service, key=sqlite_service.new_key("app"))[1].status_code == 403
    assert sign_in(sqlite_service, teacher="ms-lee")[1].status_code == 422


def test_another_sites_form_cannot_sign_a_browser_in(sqlite_service):
    body = f'{{"key": "{sqlite_service.new_key("admin")}"}}'
    for headers in ({"Content-Type": "text/plain"}, {}):
        response = sqlite_service.client().post("/v1/session", content=body, headers=headers)
        assert response.status_code == 415


def test_the_cookie_is_secure_behind_https(sqlite_service):
    key = {"key": sqlite_service.new_key("admin")}
    for origin, is_secure in [("https://school.example", True), ("http://localhost:8000", False)]:
        response = sqlite_service.client().post("/v1/session", json=key, headers={"Origin": origin})
        assert ("Secure" in response.headers["set-cookie"].split("; ")) == is_secure


def test_a_new_password_ends_other_sign_ins(sqlite_service):
    service, password = sqlite_service, new_teacher(sqlite_service)
    laptop, _ = sign_in(service, teacher="ms-lee", password=password)
    phone, _ = sign_in(service, teacher="ms-lee", password=password)
    change = {"current": "a guess", "new": "correct horse battery"}
    assert laptop.put("/v1/me/password", json=change).json()["code"] == "wrong_password"
    assert laptop.put("/v1/me/password", json=change | {"current": password}).status_code == 204
    assert (laptop.get("/v1/me").status_code, phone.get("/v1/me").status_code) == (200, 401)

    reset = service.admin.post("/v1/admin/teachers/ms-lee/password").json()["password"]
    assert laptop.get("/v1/me").status_code == 401
    assert sign_in(service, teacher="ms-lee", password=change["new"])[1].status_code == 401
    assert sign_in(service, teacher="ms-lee", password=reset)[1].status_code == 200


def test_a_sign_in_ends_with_its_key_its_teacher_or_its_time(service):
    key = service.admin.post("/v1/admin/keys", json={"role": "admin"}).json()
    by_key, _ = sign_in(service, key=key["key"])
    teachers_key = service.new_key("teacher", "mr-roy")
    by_teacher, _ = sign_in(service, key=teachers_key)
    lasting, _ = sign_in(service, key=service.new_key("admin"))
    service.admin.delete(f"/v1/admin/keys/{key['id']}")
    service.admin.delete("/v1/admin/teachers/mr-roy")
    clients = [by_key, by_teacher, service.client(teachers_key), lasting]
    assert [client.get("/v1/me").status_code for client in clients] == [401, 401, 401, 200]
    expire_tokens(service)
    assert lasting.get("/v1/me").status_code == 401


def test_an_admin_changes_a_teachers_classes(service):
    teacher = service.as_role("teacher", "ms-lee")
    taken = service.admin.post("/v1/admin/teachers", json={"id": "MS-LEE"})
    assert taken.json()["code"] == "teacher_exists"
    service.admin.patch("/v1/admin/teachers/ms-lee", json={"name": "Ms Lee", "classes": ["7b"]})
    service.admin.patch("/v1/admin/teachers/ms-lee", json={"classes": ["9c", "8a", "8a"]})
    assert service.admin.get("/v1/admin/teachers").json()["items"] == [
        {"id": "ms-lee", "name": "Ms Lee", "classes": ["8a", "9c"]}
    ]
    assert teacher.get("/v1/classes/7b/summary").status_code == 404
    edit = {"add_classes": ["7b"], "remove_classes": ["8a"]}
    assert service.admin.patch("/v1/admin/teachers/ms-lee", json=edit).json()["classes"] == [
        "7b",
        "9c",
    ]


def test_a_token_sends_and_reads_for_one_learner_until_it_expires(service):
    app = service.as_role("app")
    others = upload(app, learner="bo").json()["id"]
    token = app.post("/v1/tokens", json={"learner": "ana", "class": "7b"}).json()["token"]
    phone = service.client(token)
    assert phone.get("/v1/learners/ana/progress").json()["points"] == []
    sent = upload(phone).json()
    assert (sent["learner"], sent["class"]) == ("ana", "7b")
    assert app.get(f"/v1/assessments/{sent['id']}").status_code == 200
    assert [each["id"] for each in phone.get("/v1/assessments").json()["items"]] == [sent["id"]]
    assert phone.get(f"/v1/assessments/{others}").status_code == 404
    assert upload(phone, learner="bo").status_code == 403
    assert upload(phone, class_id="8a").status_code == 403
    assert sign_in(service, key=token)[1].status_code == 403
    expire_tokens(service)
    assert upload(phone).status_code == 401


def test_only_listed_origins_may_call_from_a_browser(make_service):
    def allowed(service, origin):
        asked = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization",
        }
        answer = service.anonymous.options("/v1/assessments", headers=asked).headers
        assert "access-control-allow-credentials" not in answer
        return answer.get("access-control-allow-origin") == origin

    assert not allowed(make_service(), "https://app.example")
    service = make_service(cors_origins="https://app.example")
    assert allowed(service, "https://app.example")
    assert not allowed(service, "https://other.example")


def test_the_case_of_a_sign_in_name_is_ignored_in_any_alphabet(service):
    password = service.admin.post("/v1/admin/teachers", json={"id": "élise"}).json()["password"]
    assert sign_in(service, teacher="Élise", password=password)[1].json()["teacher"] == "élise"
    assert service.admin.post("/v1/admin/teachers", json={"id": "ÉLISE"}).status_code == 409
    key = service.admin.post("/v1/admin/keys", json={"role": "teacher", "teacher": "Élise"})
    assert key.json()["teacher"] == "élise"
