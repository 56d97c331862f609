#include "listener.h"

#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "../values.h"
#include "sockets.h"

#define TLS_PRIORITIES                                                                             \
    "SECURE128:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA:-AES-128-CBC:-AES-256-CBC"
/* For each connection: its headers must fit. */
#define CONNECTION_MEMORY (24 * 1024)
#define LONGEST_DROPPED_BODY (1024 * 1024)
#define CLOSING_STEPS 100

struct peer {
    struct peer *next, **link;
    int socket;
    _Atomic uint64_t deadline;
    atomic_bool in_request;
    char *body;
    size_t body_size, dropped;
    bool body_too_large;
};

struct listener {
    struct service *service;
    struct listener_settings settings;
    struct MHD_Daemon *daemon;
    pthread_mutex_t lock; /* for the list, and the certificate */
    struct peer *peers;
};

static struct peer *peer_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void greet(struct listener *listener, struct MHD_Connection *connection, void **context)
{
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct peer *peer = *context = calloc(1, sizeof *peer);
    if (!peer) {
        shutdown(socket, SHUT_RDWR);
        return;
    }
    peer->socket = socket;
    peer->deadline = sj_now() + listener->settings.patience_ns;
    listener->service->connections++;
    pthread_mutex_lock(&listener->lock);
    peer->next = listener->peers;
    peer->link = &listener->peers;
    if (peer->next) peer->next->link = &peer->next;
    listener->peers = peer;
    const struct certificate *certificate = listener->settings.certificate;
    pthread_mutex_unlock(&listener->lock);
    if (certificate)
        gnutls_credentials_set(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
            GNUTLS_CRD_CERTIFICATE, certificate->credentials);
}

/* libmicrohttpd tells of a close before it gives up the socket, so a sweep never meets a
 * stranger's. */
static void on_connection(void *context, struct MHD_Connection *connection, void **peer_context,
                          enum MHD_ConnectionNotificationCode code)
{
    struct listener *listener = context;
    struct peer *peer = *peer_context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        greet(listener, connection, peer_context);
    } else if (peer) {
        pthread_mutex_lock(&listener->lock);
        *peer->link = peer->next;
        if (peer->next) peer->next->link = peer->link;
        pthread_mutex_unlock(&listener->lock);
        listener->service->connections--;
        free(peer->body);
        free(peer);
    }
}

static void on_completion(void *context, struct MHD_Connection *connection, void **request_context,
                          enum MHD_RequestTerminationCode code)
{
    const struct listener *listener = context;
    struct peer *peer = peer_of(connection);
    (void)request_context;
    (void)code;
    if (!peer) return;
    free(peer->body);
    peer->body = NULL;
    peer->body_size = peer->dropped = 0;
    peer->body_too_large = false;
    peer->in_request = false;
    peer->deadline = sj_now() + listener->settings.patience_ns;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* libmicrohttpd leaves on the space that may follow a value. `*copy` is to be freed. */
static const char *trimmed(const char *value, char **copy)
{
    size_t length = value ? strlen(value) : 0;
    while (length > 0 && strchr(" \t", value[length - 1]))
        length--;
    *copy = value && value[length] ? strndup(value, length) : NULL;
    return *copy ? *copy : value;
}

/* A caller can send this header too; the proxy's comes last. */
static enum MHD_Result find_forwarded(void *last, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    if (strcasecmp(name, "X-Forwarded-For") == 0) *(const char **)last = value;
    return MHD_YES;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, const struct reply *reply)
{
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback(
        reply->size, reply->body, reply_body_free);
    if (!response) {
        reply_body_free(reply->body);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", reply->type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    if (reply->allow) MHD_add_response_header(response, "Allow", reply->allow);
    if (reply->outcome == UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (reply->retry_after) {
        char seconds[16];
        snprintf(seconds, sizeof seconds, "%u", reply->retry_after);
        MHD_add_response_header(response, "Retry-After", seconds);
    }
    enum MHD_Result result =
        MHD_queue_response(connection, outcome_status(reply->outcome), response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(const struct listener *listener, struct MHD_Connection *connection,
                              const struct peer *peer, const char *method, const char *path)
{
    char *copies[4];
    struct request request = {
        .method = method,
        .path = path,
        .authorization = trimmed(header(connection, "Authorization"), &copies[0]),
        .api_key = trimmed(header(connection, "X-API-Key"), &copies[1]),
        .signature = trimmed(header(connection, SJ_SIGNATURE_HEADER), &copies[2]),
        .body = peer->body ? peer->body : "",
        .body_size = peer->body_size,
        .body_too_large = peer->body_too_large,
        .peer = host_of_peer(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr),
        .now = sj_now(),
        .wall = (uint64_t)time(NULL)};
    const char *forwarded = NULL;
    if (listener->settings.behind_proxy)
        MHD_get_connection_values(connection, MHD_HEADER_KIND, find_forwarded, &forwarded);
    forwarded = trimmed(forwarded, &copies[3]);
    if (forwarded) host_of_forwarded(forwarded, &request.peer);
    struct reply reply = service_answer(listener->service, &request);
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        free(copies[i]);
    return send_reply(connection, &reply);
}

/*
 * A chunked body that grows too large is read to its end and dropped, as no reply can come sooner.
 * One that goes on and on gets none.
 */
static bool take_body(struct peer *peer, const char *data, size_t size, size_t limit)
{
    peer->body_too_large |= size > limit - peer->body_size;
    if (peer->body_too_large) {
        peer->dropped += size;
        return peer->dropped <= LONGEST_DROPPED_BODY;
    }
    char *grown = realloc(peer->body, peer->body_size + size);
    if (!grown) return false;
    memcpy(grown + peer->body_size, data, size);
    peer->body = grown;
    peer->body_size += size;
    return true;
}

/* Called for the headers, for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *data, size_t *size, void **request_context)
{
    struct peer *peer = peer_of(connection);
    (void)version;
    if (!peer) return MHD_NO;
    if (!*request_context) {
        const char *length = header(connection, "Content-Length");
        uint64_t declared = 0;
        *request_context = peer;
        peer->in_request = true;
        peer->body_too_large =
            length && parse_number(length, &declared) && declared > service_body_limit(path);
        if (!peer->body_too_large) return MHD_YES;
    } else if (*size) {
        bool taken = take_body(peer, data, *size, service_body_limit(path));
        *size = 0;
        return taken ? MHD_YES : MHD_NO;
    }
    return answer(context, connection, peer, method, path);
}

static struct MHD_Daemon *start(struct listener *listener, int socket)
{
    const struct listener_settings *settings = &listener->settings;
    struct certificate none = {0};
    const struct certificate *certificate = settings->certificate ? settings->certificate : &none;
    struct MHD_OptionItem tls[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, certificate->chain},
                                   {MHD_OPTION_HTTPS_MEM_KEY, 0, certificate->key},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0, (char[]){TLS_PRIORITIES}},
                                   {MHD_OPTION_END, 0, NULL}};
    unsigned flags =
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC | (settings->certificate ? MHD_USE_TLS : 0U);
    return MHD_start_daemon(
        flags, 0, NULL, NULL, on_request, listener, MHD_OPTION_LISTEN_SOCKET, socket,
        MHD_OPTION_THREAD_POOL_SIZE, settings->threads > 1 ? settings->threads : 0,
        MHD_OPTION_CONNECTION_LIMIT, settings->max_connections, MHD_OPTION_PER_IP_CONNECTION_LIMIT,
        settings->max_per_address, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, listener, MHD_OPTION_NOTIFY_COMPLETED,
        on_completion, listener, MHD_OPTION_ARRAY, settings->certificate ? tls : &tls[3],
        MHD_OPTION_END);
}

struct listener *listener_open(struct service *service, const struct listener_settings *settings,
                               sj_error *error)
{
    sj_address address = settings->address;
    int socket = listen_on(&address, error);
    if (socket < 0) return NULL;
    struct listener *listener = calloc(1, sizeof *listener);
    if (listener) {
        listener->service = service;
        listener->settings = *settings;
        listener->settings.address = address;
        pthread_mutex_init(&listener->lock, NULL);
        listener->daemon = start(listener, socket);
        if (listener->daemon) return listener;
        pthread_mutex_destroy(&listener->lock);
    }
    bool lacks_tls = settings->certificate && MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES;
    snprintf(error->message, sizeof error->message, "%s",
             lacks_tls ? "this libmicrohttpd was built without TLS"
                       : "the HTTP server did not start");
    free(listener);
    close(socket);
    return NULL;
}

const sj_address *listener_address(const struct listener *listener)
{
    return &listener->settings.address;
}

void listener_set_certificate(struct listener *listener, const struct certificate *certificate)
{
    pthread_mutex_lock(&listener->lock);
    listener->settings.certificate = certificate;
    pthread_mutex_unlock(&listener->lock);
}

/* libmicrohttpd's own timeout starts again with each byte, so a trickle would never meet it. */
void listener_sweep(struct listener *listener)
{
    uint64_t now = sj_now();
    pthread_mutex_lock(&listener->lock);
    for (struct peer *peer = listener->peers; peer; peer = peer->next) {
        if (now < peer->deadline) continue;
        peer->deadline = SJ_NEVER;
        shutdown(peer->socket, SHUT_RDWR);
        listener->service->slow_connections++;
    }
    pthread_mutex_unlock(&listener->lock);
}

static bool is_busy(struct listener *listener)
{
    pthread_mutex_lock(&listener->lock);
    const struct peer *peer = listener->peers;
    while (peer && !peer->in_request)
        peer = peer->next;
    pthread_mutex_unlock(&listener->lock);
    return peer != NULL;
}

void listener_close(struct listener *listener)
{
    if (!listener) return;
    int socket = MHD_quiesce_daemon(listener->daemon);
    if (socket >= 0) shutdown(socket, SHUT_RDWR);
    for (int i = 0; i < CLOSING_STEPS && is_busy(listener); i++)
        nanosleep(&(struct timespec){0, 10 * (long)SJ_MILLISECOND}, NULL);
    MHD_stop_daemon(listener->daemon);
    if (socket >= 0) close(socket);
    pthread_mutex_destroy(&listener->lock);
    free(listener);
}
