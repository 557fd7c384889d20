/* Serves the rows of a file as JSON on the loopback address, one client at a time, through the C API.
 *
 *   serve_json flights.vortex 8080
 *   curl -G http://127.0.0.1:8080/ --data-urlencode "where=dep_delay > 60"
 *
 * Port 0 takes any free one. A response streams from the compressed file into the socket. */
#define _DEFAULT_SOURCE

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <tailrace/c.h>
#include <unistd.h>

enum { kMaxRequestBytes = 8192 };

typedef struct {
  int socket;
  bool started;
} Response;

static void start(Response* response, const char* status, const char* type) {
  dprintf(response->socket, "HTTP/1.1 %s\r\nContent-Type: %s\r\nConnection: close\r\n\r\n", status, type);
  response->started = true;
}

/* The status waits for the first byte, by when a wrong filter or column has been refused. */
static int send_body(void* user, const void* bytes, size_t size) {
  Response* response = user;
  if (!response->started) start(response, "200 OK", "application/json");
  for (size_t sent = 0; sent < size;) {
    const ssize_t count = write(response->socket, (const char*)bytes + sent, size - sent);
    if (count < 0) return errno;
    sent += (size_t)count;
  }
  return 0;
}

static tailrace_error* send_rows(const tailrace_file* file, const char* filter, Response* response) {
  tailrace_expr* where = NULL;
  tailrace_scan* scan = NULL;
  tailrace_writer* writer = NULL;
  struct ArrowSchema schema = {0};

  tailrace_error* error = filter ? tailrace_expr_parse(filter, NULL, &where) : NULL;
  const tailrace_scan_options wanted = {.struct_size = sizeof wanted, .where = where};
  if (!error) error = tailrace_file_scan(file, &wanted, NULL, &scan);
  if (!error) error = tailrace_scan_schema(scan, &schema);

  const tailrace_sink sink = {.struct_size = sizeof sink, .user = response, .write = send_body};
  const tailrace_option options[] = {{"big_numbers", "string"}, {NULL, NULL}};
  if (!error) error = tailrace_writer_open_sink(&sink, &schema, "json", options, NULL, &writer);
  if (!error) error = tailrace_writer_append_scan(writer, scan);
  if (!error) error = tailrace_writer_finish(writer, NULL);

  if (schema.release) schema.release(&schema);
  tailrace_writer_free(writer);
  tailrace_scan_free(scan);
  tailrace_expr_free(where);
  return error;
}

/* Reads up to the blank line that ends the headers. */
static bool read_request(int client, char* request) {
  size_t size = 0;
  do {
    const ssize_t count = read(client, request + size, kMaxRequestBytes - 1 - size);
    if (count <= 0) return false;
    size += (size_t)count;
    request[size] = '\0';
  } while (!strstr(request, "\r\n\r\n"));
  return true;
}

/* The filter of "GET /?where=...", decoded in place, or null if there is none. */
static const char* filter_of(char* request) {
  static const char prefix[] = "GET /?where=";
  if (strncmp(request, prefix, strlen(prefix)) != 0) return NULL;
  char* out = request;
  for (const char* in = request + strlen(prefix); *in && *in != ' '; ++in) {
    if (*in == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
      const char digits[] = {in[1], in[2], '\0'};
      *out++ = (char)strtol(digits, NULL, 16);
      in += 2;
    } else {
      *out++ = (char)(*in == '+' ? ' ' : *in);
    }
  }
  *out = '\0';
  return request;
}

static void serve(const tailrace_file* file, int client) {
  const struct timeval patience = {.tv_sec = 10};
  setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  char request[kMaxRequestBytes];
  if (!read_request(client, request)) return;

  Response response = {.socket = client};
  tailrace_error* error = send_rows(file, filter_of(request), &response);
  if (!error) return;
  if (tailrace_error_host_code(error) != 0) {
    fprintf(stderr, "the client left: %s\n", strerror(tailrace_error_host_code(error)));
  } else if (response.started) {
    fprintf(stderr, "the response was cut short: %s\n", tailrace_error_message(error));
  } else {
    const bool bad_request = tailrace_error_code(error) == TAILRACE_INVALID_ARGUMENT;
    start(&response, bad_request ? "400 Bad Request" : "500 Internal Server Error", "text/plain; charset=utf-8");
    dprintf(client, "%s\n", tailrace_error_message(error));
  }
  tailrace_error_free(error);
}

static int listen_on_loopback(uint16_t port) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (server < 0 || bind(server, (struct sockaddr*)&address, size) != 0 || listen(server, SOMAXCONN) != 0 ||
      getsockname(server, (struct sockaddr*)&address, &size) != 0) {
    perror("cannot listen");
    exit(1);
  }
  printf("http://127.0.0.1:%d/\n", ntohs(address.sin_port));
  fflush(stdout);
  return server;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: serve_json FILE PORT\n", stderr);
    return 2;
  }
  tailrace_file* file = NULL;
  tailrace_error* error = tailrace_file_open(argv[1], NULL, &file);
  if (error) {
    fprintf(stderr, "%s\n", tailrace_error_message(error));
    tailrace_error_free(error);
    return 1;
  }

  signal(SIGPIPE, SIG_IGN);
  const int server = listen_on_loopback((uint16_t)strtol(argv[2], NULL, 10));
  for (int client; (client = accept(server, NULL, NULL)) >= 0; close(client)) serve(file, client);
  perror("cannot accept");
  tailrace_file_free(file);
  return 1;
}
