"""Uvicorn's WebSocket protocol, made to acknowledge what it receives at once."""

import socket
import sys

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol


class QuickAckProtocol(WebSocketsSansIOProtocol):
    def data_received(self, data: bytes) -> None:
        # The Speech SDK holds back the end of its audio until the rest is acknowledged, which
        # Linux delays by 40 ms. The option that stops this does not last, so it is set each time.
        if sys.platform == "linux":
            connection = self.transport.get_extra_info("socket")
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        super().data_received(data)
