"""A stand-in for Amazon MSK: TLS and the AWS_MSK_IAM handshake, in front of the mock broker.

It keeps what clients have signed, and checks no signature.
"""

import json
import socket
import socketserver
import threading
from contextlib import suppress

from kafka.protocol.metadata import ApiVersionsRequest, ApiVersionsResponse
from kafka.protocol.sasl import (
    SaslAuthenticateRequest,
    SaslAuthenticateResponse,
    SaslHandshakeRequest,
    SaslHandshakeResponse,
)


class Gateway(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, broker, tls):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.broker, self.tls, self.signed = broker, tls, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, topic):
        return f"kafka://{self.address}/{topic}"


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        gateway = self.server
        self.port = int(gateway.broker.address.split(":")[1])
        self.admitted = False
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as self.upstream:
            client = self.request
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with gateway.tls.wrap_socket(client, server_side=True) as me:
                while True:
                    _send(me, self.answer(_receive(me)))

    def answer(self, frame):
        key, version, correlation = (int.from_bytes(b) for b in (frame[:2], frame[2:4], frame[4:8]))

        if key == ApiVersionsRequest.API_KEY:
            response = self.versions()
        elif key == SaslHandshakeRequest.API_KEY:
            response = SaslHandshakeResponse(error_code=0, mechanisms=["AWS_MSK_IAM"])
        elif key == SaslAuthenticateRequest.API_KEY:
            request = SaslAuthenticateRequest.decode(frame, version=version, header=True)
            self.server.signed.append(json.loads(bytes(request.auth_bytes)))
            response, self.admitted = SaslAuthenticateResponse(auth_bytes=b"{}"), True
        elif self.admitted:
            return self.forward(frame)
        else:
            raise ConnectionError
        response.API_VERSION = version
        response.with_header(correlation)
        return response.encode(header=True)

    def forward(self, frame):
        _send(self.upstream, frame)
        theirs, ours = (
            b"127.0.0.1" + port.to_bytes(4) for port in (self.port, self.server.server_address[1])
        )
        return _receive(self.upstream).replace(theirs, ours)

    def versions(self):
        request = ApiVersionsRequest(version=0)
        request.with_header()
        answer = self.forward(request.encode(header=True))
        found = ApiVersionsResponse.decode(answer, version=0, header=True).api_keys
        ranges = {api.api_key: (api.min_version, api.max_version) for api in found}
        ranges |= {SaslHandshakeRequest.API_KEY: (0, 1), SaslAuthenticateRequest.API_KEY: (0, 1)}
        return ApiVersionsResponse(
            error_code=0, api_keys=[(key, *span) for key, span in ranges.items()]
        )


def _send(connection, frame):
    connection.sendall(len(frame).to_bytes(4) + frame)


def _receive(connection, size=None):
    size = int.from_bytes(_receive(connection, 4)) if size is None else size
    data = b""
    while len(data) < size:
        if not (more := connection.recv(size - len(data))):
            raise ConnectionError
        data += more
    return data
