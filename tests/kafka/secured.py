"""Apache Kafka with TLS, SASL and ACLs, beside a plain listener on which all is allowed."""

from contextlib import suppress

import trustme
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from cryptography.hazmat.primitives import serialization
from kafka.record import MemoryRecords

from benchmarks.apache_kafka import ApacheKafka

PASSWORD = "correct-horse"
_LOGIN = "org.apache.kafka.common.security.{}LoginModule required {};"


class SecuredKafka(ApacheKafka):
    """The user "admin" may do anything, and "tracer" only what a test allows."""

    def __init__(self, folder):
        self.authority, self.ca_file = trustme.CA(), folder / "ca.pem"
        self.authority.cert_pem.write_to_path(self.ca_file)
        certificate = self.authority.issue_cert("127.0.0.1")
        key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
        pkcs8 = serialization.PrivateFormat.PKCS8  # the only form of PEM that Kafka reads
        key = key.private_bytes(serialization.Encoding.PEM, pkcs8, serialization.NoEncryption())
        (folder / "broker.pem").write_bytes(key + certificate.cert_chain_pems[0].bytes())
        users = f'user_admin="{PASSWORD}" user_tracer="{PASSWORD}"'
        logins = {
            "PLAIN": _LOGIN.format("plain.Plain", users),
            "SCRAM-SHA-256": _LOGIN.format("scram.Scram", ""),
            "SCRAM-SHA-512": _LOGIN.format("scram.Scram", ""),
            "OAUTHBEARER": _LOGIN.format(
                "oauthbearer.OAuthBearer", 'unsecuredLoginStringClaim_sub="admin"'
            ),
        }
        settings = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "broker.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca_file,
            "listener.name.ssl.ssl.client.auth": "required",
            "ssl.principal.mapping.rules": "RULE:^.*CN=([a-z]+).*$/$1/,DEFAULT",
            "sasl.enabled.mechanisms": ",".join(logins),
            "listener.name.sasl_ssl.oauthbearer.connections.max.reauth.ms": 3_600_000,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:admin",
        }
        for name, login in logins.items():
            settings[f"listener.name.sasl_ssl.{name.lower()}.sasl.jaas.config"] = login
        super().__init__(1, settings, ["SSL", "SASL_SSL"])
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            info = ScramCredentialInfo(mechanism, 4096)
            user = UserScramCredentialUpsertion("admin", info, PASSWORD.encode())
            self.admin.alter_user_scram_credentials([user])["admin"].result(30)

    def allow(self, kind, name, pattern, operation):
        acl = AclBinding(kind, name, pattern, "User:tracer", "*", operation, "ALLOW")
        self.admin.create_acls([acl])[acl].result(30)
        query = AclBindingFilter(kind, name, pattern, "User:tracer", "*", operation, "ALLOW")
        self.until(lambda: self.admin.describe_acls(query).result(30))

    def configure(self, topic, name, value):
        entry = ConfigEntry(name, str(value), incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("TOPIC", topic, incremental_configs=[entry])
        self.admin.incremental_alter_configs([resource])[resource].result(30)

    def batches(self, topic):
        """The record batches of partition 0, as they are on the broker's disk."""
        for segment in self.path(1, "data").glob(f"{topic}-0/*.log"):
            with suppress(FileNotFoundError):
                yield from MemoryRecords(segment.read_bytes())
