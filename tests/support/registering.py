"""Registering with a host, without the command line and the service around it."""


def install(host):
    for change in host.plan_install():
        change.apply()


def uninstall(host):
    for change in host.plan_uninstall():
        change.apply()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
