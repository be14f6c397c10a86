// The POSIX calls behind `TcpListener` and `TcpStream`.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#ifndef NV_EMBEDDED
#include "nova/tcp.h"
#endif

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Endpoint;

// Gives the endpoint's size, or 0 for a malformed address.
static socklen_t endpoint_parse(Endpoint *endpoint, const char *address, uint16_t port) {
    memset(endpoint, 0, sizeof *endpoint);
    if (inet_pton(AF_INET, address, &endpoint->v4.sin_addr) == 1) {
        endpoint->v4.sin_family = AF_INET;
        endpoint->v4.sin_port = htons(port);
        return sizeof endpoint->v4;
    }
    endpoint->v6.sin6_family = AF_INET6;
    endpoint->v6.sin6_port = htons(port);
    return inet_pton(AF_INET6, address, &endpoint->v6.sin6_addr) == 1 ? sizeof endpoint->v6 : 0;
}

// These two give an errno or 0.
static int start_listening(int descriptor, const Endpoint *endpoint, socklen_t size) {
    int on = 1;
    if (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0) return errno;
    return bind(descriptor, &endpoint->any, size) < 0 || listen(descriptor, SOMAXCONN) < 0 ? errno : 0;
}

static int make_connection(int descriptor, const Endpoint *endpoint, socklen_t size) {
    if (connect(descriptor, &endpoint->any, size) == 0) return 0;
    // An interrupted connect goes on in the background.
    struct pollfd pending = {.fd = descriptor, .events = POLLOUT};
    while (errno == EINTR) {
        if (poll(&pending, 1, -1) < 0) continue;
        int error = 0;
        socklen_t error_size = sizeof error;
        return getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &error_size) < 0 ? errno : error;
    }
    return errno;
}

static int64_t open_socket(const char *address, uint16_t port, int (*prepare)(int, const Endpoint *, socklen_t)) {
    Endpoint endpoint;
    socklen_t size = endpoint_parse(&endpoint, address, port);
    if (size == 0) return -EINVAL;
    int descriptor = socket(endpoint.any.sa_family, SOCK_STREAM, 0);
    if (descriptor < 0) return -errno;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    int error = prepare(descriptor, &endpoint, size);
    if (error) close(descriptor);
    return error ? -error : descriptor;
}

int64_t nv_tcp_listen(const char *address, uint16_t port) { return open_socket(address, port, start_listening); }

int64_t nv_tcp_connect(const char *address, uint16_t port) { return open_socket(address, port, make_connection); }

int64_t nv_tcp_accept(int32_t listener) {
    int descriptor;
    while ((descriptor = accept(listener, NULL, NULL)) < 0) {
        if (errno != EINTR && errno != ECONNABORTED) return -errno;
    }
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

int64_t nv_tcp_port(int32_t descriptor) {
    Endpoint endpoint;
    socklen_t size = sizeof endpoint;
    if (getsockname(descriptor, &endpoint.any, &size) < 0) return -errno;
    return ntohs(endpoint.any.sa_family == AF_INET ? endpoint.v4.sin_port : endpoint.v6.sin6_port);
}

int64_t nv_tcp_shutdown_write(int32_t descriptor) { return shutdown(descriptor, SHUT_WR) < 0 ? -errno : 0; }
