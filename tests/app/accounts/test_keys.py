from tests.app.in_process import SCORED


def test_keys_are_made_listed_rotated_and_revoked(service):
    made = service.admin.post("/v1/admin/keys", json={"role": "app", "name": "Reader"}).json()
    app = service.client(made["key"])
    sent = f"/v1/assessments/{service.add(SCORED, app)}"
    assert app.get("/v1/admin/keys").json()["code"] == "wrong_role"
    listing = service.admin.get("/v1/admin/keys")
    assert made["id"] in listing.text
    assert made["key"] not in listing.text

    rotated = service.client(
        service.admin.post(f"/v1/admin/keys/{made['id']}/rotate").json()["key"]
    )
    assert (app.get(sent).status_code, rotated.get(sent).status_code) == (401, 200)
    assert service.admin.delete(f"/v1/admin/keys/{made['id']}").status_code == 204
    assert rotated.get(sent).status_code == 401


def test_keys_are_stored_only_as_hashes(sqlite_service):
    assert not sqlite_service.data_holds(sqlite_service.new_key("app"))


def test_the_last_admin_key_cannot_be_revoked(service):
    (only,) = service.admin.get("/v1/admin/keys").json()["items"]
    address = f"/v1/admin/keys/{only['id']}"
    assert service.admin.delete(address).json()["code"] == "last_admin_key"
    service.new_key("admin")
    assert service.admin.delete(address).status_code == 204


def test_a_deleted_teachers_key_is_revoked_for_good(service, teacher):
    service.admin.delete("/v1/admin/teachers/ms-lee")
    _, key = service.admin.get("/v1/admin/keys").json()["items"]
    assert key["revoked_at"]
    assert service.admin.post(f"/v1/admin/keys/{key['id']}/rotate").status_code == 409
    assert teacher.get("/v1/me").status_code == 401
