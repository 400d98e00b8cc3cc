"""The broker's and the database's other connections use their URLs as they were meant."""

import threading
from contextlib import closing
from urllib.parse import quote

from tests.app.examples import shell
from tests.app.servers import Redis, eventually, free_port, require
from wellheard_app.platform.settings import Settings
from wellheard_app.queue.doorbell import BrokerDoorbell
from wellheard_app.queue.notifications import listen_for_finished, notify_finished


def test_a_brokers_certificate_is_checked(tmp_path):
    require("redis-server")
    certify = "openssl req -x509 -nodes -newkey rsa:2048 -keyout key.pem -out cert.pem"
    shell(f"{certify} -subj /CN=test -addext subjectAltName=IP:127.0.0.1", tmp_path, {})
    port, trusted = free_port(), f"?ssl_ca_certs={tmp_path}/cert.pem"
    tls = f"--tls-port {port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"

    def connects(host, query):
        settings = Settings(broker_url=f"rediss://{host}:{port}/0{query}")
        with closing(BrokerDoorbell(settings)) as doorbell:
            return doorbell.is_connected()

    with Redis(tmp_path, *tls.split()):
        assert connects("127.0.0.1", trusted)
        assert not connects("127.0.0.1", "")
        assert not connects("localhost", trusted)


def test_results_are_heard_through_any_url_that_the_database_takes(postgres, make_service):
    name = postgres.new_database().rpartition("/")[2]
    hosts = f"host=127.0.0.1:{free_port()}&host=127.0.0.1:{postgres.port}"
    options = quote("-c statement_timeout=60000")
    url = f"postgresql://wellheard:a%20b@/{name}?{hosts}&options={options}"
    store, heard, stop = make_service(database_url=url).store, [], threading.Event()
    threading.Thread(target=listen_for_finished, args=(store, stop, heard.append)).start()
    try:
        eventually(lambda: notify_finished(store, ["done"]) or heard)
    finally:
        stop.set()
    assert heard[0] == "done"
