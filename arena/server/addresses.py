"""Finding the address that a request comes from."""

import ipaddress
import re
from contextlib import suppress

from django.http import HttpRequest

from arena.server.setup import current

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def parse_address(text: str) -> Address:
    """Read an address without its port, and as IPv4 if it is one that was mapped into IPv6.

    >>> [str(parse_address(one)) for one in ("[::ffff:192.0.2.1]:80", "192.0.2.1:80", " ::1")]
    ['192.0.2.1', '192.0.2.1', '::1']
    """
    with_port = re.fullmatch(r"\[(.*)\](?::\d+)?|([\d.]+):\d+", text := text.strip())
    address = ipaddress.ip_address(with_port[1] or with_port[2] if with_port else text)
    return getattr(address, "ipv4_mapped", None) or address


def network_of(request: HttpRequest) -> str:
    """Return what the throttles count a visitor as. One IPv6 subscriber has a whole /64."""
    address = parse_address(request.META["REMOTE_ADDR"])
    if current().public_url and address.is_loopback:  # others could write any header
        with suppress(ValueError):
            address = parse_address(request.headers.get("X-Forwarded-For", "").split(",")[-1])
    if address.version == 4:
        return str(address)
    return str(ipaddress.IPv6Network((int(address), 64), strict=False))
