/* A relay client's lifetime, sockets and public calls. */
#include "voice/client/voice_client.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/memory.h"

#include <sodium.h>

#define LARGEST_DSCP 63
#define BUFFER_BYTES (256 << 10)

static void write_log(void *context, sj_log_level level, const char *line)
{
    sj_voice_client *client = context;
    client->busy++;
    client->log(client->context, level, line);
    client->busy--;
}

static sj_result open_token_port(sj_voice_client *client, const sj_voice_client_config *config,
                                 sj_error *error)
{
    sj_address address;
    sj_result result = SJ_OK;
    client->token_sender = client->relay;
    if (config->token_sender)
        result = sj_address_from_config("token_sender", config->token_sender, &client->token_sender,
                                        error);
    client->token_sender.port = 0;
    if (result != SJ_OK || !config->token_address) return result;
    result = sj_address_from_config("token_address", config->token_address, &address, error);
    if (result != SJ_OK) return result;
    return sj_port_open(&client->token_port, &address,
                        &(sj_udp_options){.buffer_bytes = BUFFER_BYTES}, NULL, NULL, error);
}

static sj_result set_up(sj_voice_client *client, const sj_voice_client_config *config,
                        sj_error *error)
{
    client->log = config->log;
    client->context = config->context;
    client->report.log = config->log ? write_log : NULL;
    client->report.context = client;
    client->audio = config->audio;
    client->stamp_base = randombytes_random();
    sj_port_init(&client->port, &client->report, &client->busy);
    sj_port_init(&client->token_port, &client->report, &client->busy);
    client->port.roams = true; /* The relay follows a session to a new port. */
    client->spare.socket = client->retired.socket = SJ_NO_SOCKET;

    if (!config->audio) return sj_fail(error, SJ_ERR_CONFIG, "audio: is required");
    if (!config->relay_address) return sj_fail(error, SJ_ERR_CONFIG, "relay_address: is required");
    if (config->dscp > LARGEST_DSCP)
        return sj_fail(error, SJ_ERR_CONFIG, "dscp: must be at most %d, not %lu", LARGEST_DSCP,
                       (unsigned long)config->dscp);
    sj_result result =
        sj_address_from_config("relay_address", config->relay_address, &client->relay, error);
    if (result != SJ_OK) return result;
    if (client->relay.port == 0 || sj_address_classify(&client->relay) == SJ_SCOPE_WILDCARD)
        return sj_fail(error, SJ_ERR_CONFIG, "relay_address: '%s' needs a host and a port",
                       SJ_ADDRESS_TEXT(&client->relay));
    result = open_token_port(client, config, error);
    if (result != SJ_OK) return result;
    sj_udp_options options = {.traffic_class = config->dscp << 2, .buffer_bytes = BUFFER_BYTES};
    return sj_port_open(&client->port, &(sj_address){.family = client->relay.family}, &options,
                        config->transport, "transport", error);
}

sj_result sj_voice_client_create(const sj_voice_client_config *config, sj_voice_client **client,
                                 sj_error *error)
{
    if (client) *client = NULL;
    if (!config || !client) return sj_fail(error, SJ_ERR_ARGUMENT, "a pointer is NULL");
    if (sodium_init() < 0) return sj_fail(error, SJ_ERR_SYSTEM, "libsodium did not start");
    sj_voice_client_config loaded;
    sj_allocator allocator;
    sj_result result = sj_struct_load(&loaded, sizeof loaded, config, config->size,
                                      SJ_SIZE_THROUGH(sj_voice_client_config, log),
                                      "sj_voice_client_config", error);
    if (result == SJ_OK) result = sj_allocator_load(&allocator, loaded.allocator, error);
    if (result != SJ_OK) return result;
    sj_voice_client *made = sj_allocate_zeroed(&allocator, 1, sizeof *made);
    if (!made) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    made->allocator = allocator;
    result = set_up(made, &loaded, error);
    if (result == SJ_OK)
        *client = made;
    else
        sj_voice_client_destroy(made);
    return result;
}

static sj_result check_call(const sj_voice_client *client)
{
    return !client ? SJ_ERR_ARGUMENT : client->busy ? SJ_ERR_STATE : SJ_OK;
}

void sj_voice_client_destroy(sj_voice_client *client)
{
    if (check_call(client) != SJ_OK) return;
    sj_allocator allocator = client->allocator;
    sj_voice_client_say_goodbye(client);
    if (client->connected) sj_voice_audio_reset(client->audio);
    sj_port_close(&client->port);
    sj_port_close(&client->token_port);
    sj_voice_client_close_spares(client);
    sodium_memzero(client, sizeof *client);
    sj_release(&allocator, client, sizeof *client);
}

sj_result sj_voice_client_add_token(sj_voice_client *client, const sj_voice_token *token)
{
    sj_result result = check_call(client);
    if (result != SJ_OK) return result;
    if (!token || token->kind > SJ_VOICE_TOKEN_PRIVATE) return SJ_ERR_ARGUMENT;
    result = sj_voice_client_take_token(client, token, true);
    if (token->kind == SJ_VOICE_TOKEN_PRIVATE && !client->given_private) {
        client->given_private = true;
        /* A token that was planted in advance would lead the client away as well as a later one. */
        sj_dialer_drop_untrusted(&client->dialer);
    }
    return result;
}

sj_result sj_voice_client_offer_token(sj_voice_client *client, const sj_voice_token *token)
{
    if (check_call(client) != SJ_OK || !client->connected || !token ||
        token->kind > SJ_VOICE_TOKEN_PRIVATE)
        return sj_voice_client_add_token(client, token);
    sj_voice_client_hold_offer(client, token, true);
    return SJ_OK;
}

sj_result sj_voice_client_update(sj_voice_client *client, uint64_t now)
{
    sj_result result = check_call(client);
    if (result != SJ_OK) return result;
    client->now = sj_clamp(now, client->now, SJ_NEVER - 1000000 * SJ_SECOND);
    client->real_now = sj_now();
    sj_voice_client_run(client);
    bool relay_works = sj_port_mend(&client->port, client->now);
    bool tokens_work = sj_port_mend(&client->token_port, client->now);
    return relay_works && tokens_work ? SJ_OK : SJ_ERR_SYSTEM;
}

void sj_voice_client_wait(sj_voice_client *client, uint64_t max_ns)
{
    if (!client) return;
    uint64_t due = sj_min(sj_voice_client_due(client),
                          sj_min(sj_port_due(&client->port), sj_port_due(&client->token_port)));
    if (due != SJ_NEVER)
        max_ns =
            sj_min(max_ns, sj_between(sj_after(client->now, sj_now() - client->real_now), due));
    sj_port_wait(&client->port, &client->token_port, max_ns);
}

sj_result sj_voice_client_read_status(const sj_voice_client *client, sj_voice_client_status *status)
{
    if (!client || !status) return SJ_ERR_ARGUMENT;
    sj_voice_client_status now = client->status;
    now.state = client->dialer.token_count ? SJ_VOICE_CLIENT_CONNECTING : SJ_VOICE_CLIENT_NO_TOKEN;
    if (client->connected)
        now.state = SJ_VOICE_CLIENT_CONNECTED;
    else
        now.player = SJ_VOICE_NONE;
    now.token_port = client->token_port.udp.address.port;
    return sj_struct_store(status, &now, sizeof now,
                           SJ_SIZE_THROUGH(sj_voice_client_status, datagrams_dropped));
}
