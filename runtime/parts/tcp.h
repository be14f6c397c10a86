// TCP sockets at numeric IPv4 and IPv6 addresses. A negative result is a negated errno.
#ifndef NOVA_TCP_H
#define NOVA_TCP_H

#include <stddef.h>
#include <stdint.h>

int64_t nv_tcp_listen(const char *address, uint16_t port);
int64_t nv_tcp_connect(const char *address, uint16_t port);
int64_t nv_tcp_accept(int32_t listener);
int64_t nv_tcp_port(int32_t descriptor);
int64_t nv_tcp_shutdown_write(int32_t descriptor);

#endif
