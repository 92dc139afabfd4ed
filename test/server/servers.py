"""Extra servers for tests that need more than the one from scripts/with-server, made from the same staged programs."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

# PostgreSQL refuses to run as root.
OWNER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}


def run_as_owner(program, *arguments):
    command = [Path(os.environ["SERVER_BIN"]) / program, *map(str, arguments)]
    subprocess.run(command, check=True, cwd="/", stdout=subprocess.DEVNULL, **OWNER)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """A throw-away server. With loopback=True it also listens on 127.0.0.1; with standby_of it follows that server."""

    def __init__(self, settings=None, loopback=False, standby_of=None):
        self.directory = Path(tempfile.mkdtemp(dir=os.environ["PGHOST"]))
        if OWNER:
            shutil.chown(self.directory, OWNER["user"])
        self.data = self.directory / "data"
        self.log = self.directory / "log"
        self.port = free_port()
        if standby_of:
            run_as_owner("pg_basebackup", "-D", self.data, "-R", "-c", "fast", "--no-sync", "-d", standby_of.conninfo())
        else:
            run_as_owner("initdb", "-D", self.data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
        settings = {
            "port": self.port,
            "unix_socket_directories": self.directory,
            "listen_addresses": "127.0.0.1" if loopback else "",
            "fsync": "off",
            **(settings or {}),
        }
        with (self.data / "postgresql.conf").open("a") as config:
            config.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        self.start()

    def start(self):
        run_as_owner("pg_ctl", "-s", "-w", "-D", self.data, "-l", self.log, "start")

    def stop(self):
        if (self.data / "postmaster.pid").exists():
            run_as_owner("pg_ctl", "-s", "-w", "-D", self.data, "-m", "immediate", "stop")

    def conninfo(self):
        return f"host={self.directory} port={self.port} user=postgres dbname=postgres"

    def connect(self):
        return psycopg.connect(self.conninfo(), autocommit=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.directory)
