/* Turns a server's config into a running server, and takes it down again. */
#include "base/address.h"
#include "base/memory.h"
#include "host/server.h"

#define DEFAULT_CLIENTS 256
#define MOST_CLIENTS (1U << 20)
#define HISTORY_PER_CLIENT 8
#define SMALLEST_DEFAULT_HISTORY 2048
#define LARGEST_HISTORY (1U << 26)
#define DEFAULT_BAD_REQUESTS 20000
#define READS_PER_CLIENT 8
#define FEWEST_DEFAULT_READS 4096
/* The kernel counts its own overhead against a socket's buffer: about 2 KiB for a full datagram. */
#define BUFFER_PER_CLIENT 4096
#define LEAST_BUFFER_PER_CLIENT 1536
#define SMALLEST_BUFFER (4U << 20)
#define LARGEST_BUFFER (256U << 20)

static sj_result check_limit(const char *field, uint32_t value, uint32_t most, sj_error *error)
{
    if (value <= most) return SJ_OK;
    return sj_fail(error, SJ_ERR_CONFIG, "%s: must be at most %lu, not %lu", field,
                   (unsigned long)most, (unsigned long)value);
}

static void default_to(uint32_t *field, uint64_t value)
{
    if (*field == 0) *field = (uint32_t)value;
}

static sj_result load_config(sj_server_config *config, const sj_server_config *in, sj_error *error)
{
    sj_result result =
        sj_struct_load(config, sizeof *config, in, in->size,
                       SJ_SIZE_THROUGH(sj_server_config, reserved), "sj_server_config", error);
    if (result != SJ_OK) return result;
    if (config->reserved) return sj_fail(error, SJ_ERR_UNSUPPORTED, "reserved: must be NULL");
    if (!config->private_key) return sj_fail(error, SJ_ERR_CONFIG, "private_key: is required");
    if (config->public_address_count && !config->public_addresses)
        return sj_fail(error, SJ_ERR_CONFIG, "public_addresses: is NULL, but has a count");
    if (!config->public_address_count && config->public_addresses)
        return sj_fail(error, SJ_ERR_CONFIG, "public_address_count: is 0, but there is a list");
    result = check_limit("max_clients", config->max_clients, MOST_CLIENTS, error);
    if (result == SJ_OK)
        result = check_limit("public_address_count", config->public_address_count,
                             SJ_TOKEN_MAX_SERVERS, error);
    if (result == SJ_OK)
        result =
            check_limit("token_history_size", config->token_history_size, LARGEST_HISTORY, error);
    if (result == SJ_OK)
        result = check_limit("flags", config->flags, SJ_SERVER_ALLOW_REBIND, error);
    if (result == SJ_OK) result = check_limit("rejoin", config->rejoin, SJ_REJOIN_REPLACE, error);

    default_to(&config->max_clients, DEFAULT_CLIENTS);
    uint64_t clients = config->max_clients;
    default_to(&config->token_lifetime_seconds, SJ_DEFAULT_TOKEN_LIFETIME);
    default_to(&config->token_history_size,
               sj_max(HISTORY_PER_CLIENT * clients, SMALLEST_DEFAULT_HISTORY));
    default_to(&config->bad_requests_per_second, DEFAULT_BAD_REQUESTS);
    default_to(&config->datagrams_per_receive,
               sj_max(READS_PER_CLIENT * clients, FEWEST_DEFAULT_READS));
    if (!config->wall_clock) config->wall_clock = sj_system_wall_clock;
    return result;
}

/* Binds, and works out the addresses by which tokens may name this server. */
static sj_result bind_and_name(sj_server *server, const sj_server_config *config, sj_error *error)
{
    sj_server_settings *settings = &server->session.settings;
    sj_address bind;
    sj_result result = sj_address_from_config("bind_address", config->bind_address, &bind, error);
    for (uint32_t i = 0; result == SJ_OK && i < config->public_address_count; i++)
        result = sj_address_from_list("public_addresses", i, config->public_addresses[i],
                                      &settings->names[i], error);
    if (result == SJ_OK) result = sj_endpoint_bind(&server->endpoint, &bind, error);
    if (result != SJ_OK) return result;

    const sj_address *bound = &server->endpoint.udp.address;
    settings->name_count = config->public_address_count;
    settings->answers_to_local_address = settings->name_count == 0;
    if (settings->answers_to_local_address) settings->names[settings->name_count++] = *bound;
    for (uint32_t i = 0; i < settings->name_count; i++)
        if (settings->names[i].port == 0) settings->names[i].port = bound->port;
    return SJ_OK;
}

static void warn_if_zero(const sj_server *server, const char *name, const uint8_t *key)
{
    /* Only a warning, since yojimbo's sample programs use that key. */
    if (sodium_is_zero(key, SJ_KEY_SIZE))
        sj_log(server->session.report, SJ_LOG_WARNING,
               "the %s key is all zeros, so anyone can mint tokens", name);
}

/* Linux caps the buffer without a word, and what overflows it is counted nowhere in the server. */
static void warn_if_cramped(const sj_endpoint *endpoint, uint32_t clients)
{
    uint64_t granted = sj_udp_receive_room(&endpoint->udp);
    int asked = endpoint->udp_options.buffer_bytes;
    if (granted && granted < sj_min((uint64_t)clients * LEAST_BUFFER_PER_CLIENT, (uint64_t)asked))
        sj_log(&endpoint->report, SJ_LOG_WARNING,
               "the socket's receive buffer is %lu KiB, which is small for %lu clients; on Linux,"
               " raise net.core.rmem_max to %d",
               (unsigned long)(granted / 1024), (unsigned long)clients, asked);
}

sj_result sj_server_set_keys(sj_server *server, const uint8_t private_key[SJ_KEY_SIZE],
                             const uint8_t *previous_private_key)
{
    sj_result result = private_key ? SJ_CHECK_CALL(server) : SJ_ERR_ARGUMENT;
    if (result != SJ_OK) return result;
    sj_server_settings *settings = &server->session.settings;
    memcpy(settings->private_key, private_key, SJ_KEY_SIZE);
    sodium_memzero(settings->previous_key, SJ_KEY_SIZE);
    settings->has_previous_key =
        previous_private_key && sodium_memcmp(previous_private_key, private_key, SJ_KEY_SIZE) != 0;
    if (settings->has_previous_key)
        memcpy(settings->previous_key, previous_private_key, SJ_KEY_SIZE);
    warn_if_zero(server, "private", settings->private_key);
    if (settings->has_previous_key) warn_if_zero(server, "previous", settings->previous_key);
    return SJ_OK;
}

static sj_result build(sj_server *server, const sj_server_config *config,
                       const sj_allocator *allocator, sj_error *error)
{
    uint64_t buffer = (uint64_t)config->max_clients * BUFFER_PER_CLIENT;
    sj_endpoint_config endpoint = {
        .allocator = allocator,
        .transport = config->transport,
        .schema = config->schema,
        .log = config->log,
        .context = config->context,
        .dscp = config->dscp,
        .buffer_bytes = (int)sj_clamp(buffer, SMALLEST_BUFFER, LARGEST_BUFFER),
        .serving = true,
        .batch_size = SJ_BATCH_LIMIT,
    };
    sj_result result = sj_endpoint_init(&server->endpoint, &endpoint, error);
    if (result == SJ_OK) result = bind_and_name(server, config, error);
    if (result != SJ_OK) return result;
    warn_if_cramped(&server->endpoint, config->max_clients);

    server->datagrams_per_receive = config->datagrams_per_receive;
    server->wall_clock = config->wall_clock;
    server->accept = config->accept;

    sj_session_server *session = &server->session;
    session->settings.protocol_id = config->protocol_id;
    session->settings.max_clients = config->max_clients;
    session->settings.token_lifetime_seconds = config->token_lifetime_seconds;
    session->settings.history_size = config->token_history_size;
    session->settings.bad_requests_per_second = config->bad_requests_per_second;
    session->settings.allow_rebind = config->flags & SJ_SERVER_ALLOW_REBIND;
    session->settings.rejoin = config->rejoin;
    const sj_protocol *protocol = server->endpoint.protocol;
    sj_server_set_hooks(server);
    session->outbox = &server->endpoint.outbox;
    session->report = &server->endpoint.report;
    server->parties = sj_allocate_zeroed(allocator, config->max_clients, sizeof(sj_party *));
    if (!server->parties || !sj_session_server_init(session, allocator) ||
        (protocol && (!sj_heap_init(&server->flushes, allocator, config->max_clients) ||
                      !sj_heap_init(&server->deferrals, allocator, config->max_clients))))
        return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    sj_server_set_keys(server, config->private_key, config->previous_private_key);
    return sj_server_start(server);
}

sj_result sj_server_create(const sj_server_config *config, sj_server **server, sj_error *error)
{
    if (server) *server = NULL;
    if (!config || !server) return sj_fail(error, SJ_ERR_ARGUMENT, "config or server is NULL");
    sj_server_config loaded;
    sj_allocator allocator;
    sj_result result = load_config(&loaded, config, error);
    if (result == SJ_OK) result = sj_allocator_load(&allocator, loaded.allocator, error);
    if (result != SJ_OK) return result;

    sj_server *made = sj_allocate_zeroed(&allocator, 1, sizeof *made);
    if (!made) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    result = build(made, &loaded, &allocator, error);
    if (result == SJ_OK)
        *server = made;
    else
        sj_server_destroy(made);
    return result;
}

void sj_server_destroy(sj_server *server)
{
    if (SJ_CHECK_CALL(server) != SJ_OK) return;
    sj_allocator allocator = server->endpoint.allocator;
    sj_server_stop(server);
    sj_heap_free(&server->deferrals, &allocator);
    sj_heap_free(&server->flushes, &allocator);
    sj_release(&allocator, server->parties, sj_server_max_clients(server) * sizeof(sj_party *));
    sj_session_server_free(&server->session, &allocator);
    sj_endpoint_free(&server->endpoint);
    sj_release(&allocator, server, sizeof *server);
}
