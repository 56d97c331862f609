/* A relay's lifetime, its tick, and what it sends to players. */
#include "voice/relay/relay.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/memory.h"
#include "net/udp_burst.h"

#include <sodium.h>

#define DEFAULT_SESSIONS 200
#define ALL_FLAGS (2 * SJ_VOICE_RELAY_NO_CONTROL - 1)
#define PASSES (8 * SJ_VOICE_RELAY_PLAYERS)
#define DATAGRAMS_PER_UPDATE 4096
#define SWEEP_SPAN (200 * SJ_MILLISECOND)
#define BUFFER_BYTES (4 << 20)

void sj_relay_send(sj_voice_relay *relay, const sj_datagram *datagram)
{
    bool sent = sj_port_send(&relay->audio, datagram, relay->scene->now) == SJ_OK;
    sj_relay_count(relay, sent ? SJ_VOICE_COUNTER_DATAGRAMS_SENT : SJ_VOICE_COUNTER_SEND_FAILURES);
}

static void flush(sj_voice_relay *relay)
{
    if (relay->queued == 0) return;
    sj_aead_seal(relay->jobs, relay->queued);
    sodium_memzero(relay->subkeys, relay->queued * sizeof *relay->subkeys);
    for (size_t i = 0; i < relay->queued;) {
        size_t sent = sj_udp_send_burst(&relay->audio.udp, &relay->datagrams[i], relay->queued - i);
        relay->router->counters[SJ_VOICE_COUNTER_DATAGRAMS_SENT] += sent;
        i += sent;
        if (sent == 0) sj_relay_send(relay, &relay->datagrams[i++]);
    }
    relay->queued = 0;
    relay->queued_bytes = 0;
}

static void deliver(void *context, uint32_t player, const sj_wire *packet)
{
    sj_voice_relay *relay = context;
    sj_session *session = &relay->callers[player].live;
    uint8_t *envelope = relay->bytes + relay->queued_bytes;
    size_t size = sj_wire_write(packet, envelope + SJ_ENVELOPE_HEAD);
    uint32_t place = relay->queued++;
    relay->jobs[place] = sj_envelope_begin(&session->cipher, sj_prefix_draw(&relay->prefixes),
                                           envelope, size, relay->subkeys[place]);
    relay->datagrams[place] =
        (sj_datagram){envelope, size + SJ_ENVELOPE_OVERHEAD, session->address, session->local};
    relay->queued_bytes += size + SJ_ENVELOPE_OVERHEAD;
    if (relay->queued == SJ_RELAY_BATCH) flush(relay);
}

static void tell_master(void *context, const sj_voice_event *event)
{
    sj_relay_tell_master(context, event);
}

static void cut_off(void *context, uint32_t player)
{
    sj_voice_relay *relay = context;
    sj_caller *caller = &relay->callers[player];
    sj_relay_end_live(relay, caller, "left the game");
    sj_relay_end_pending(relay, caller);
    sj_relay_withdraw(relay, caller);
    sodium_memzero(caller, sizeof *caller);
}

static sj_result load_config(sj_voice_relay_config *out, const sj_voice_relay_config *in,
                             sj_error *error)
{
    *out = (sj_voice_relay_config){0};
    sj_result result = SJ_OK;
    if (in)
        result = sj_struct_load(out, sizeof *out, in, in->size,
                                SJ_SIZE_THROUGH(sj_voice_relay_config, occlusion),
                                "sj_voice_relay_config", error);
    if (result != SJ_OK) return result;
    if (out->flags > ALL_FLAGS) return sj_fail(error, SJ_ERR_CONFIG, "flags: has an unknown bit");
    if (out->max_sessions > SJ_VOICE_RELAY_PLAYERS)
        return sj_fail(error, SJ_ERR_CONFIG, "max_sessions: must be at most %d, not %lu",
                       SJ_VOICE_RELAY_PLAYERS, (unsigned long)out->max_sessions);
    if (!out->max_sessions) out->max_sessions = DEFAULT_SESSIONS;
    if (!out->audio_address) out->audio_address = "0.0.0.0:7779";
    if (!out->control_address) out->control_address = SJ_DEFAULT_CONTROL_ADDRESS;
    if (!out->wall_clock) out->wall_clock = sj_system_wall_clock;
    return sj_token_lifetime_load(&out->token_lifetime_seconds, error);
}

static sj_result open_ports(sj_voice_relay *relay, const sj_voice_relay_config *config,
                            sj_error *error)
{
    const sj_udp_options options = {.buffer_bytes = BUFFER_BYTES, .serving = true};
    sj_address audio, control;
    sj_result result =
        sj_address_from_config("audio_address", config->audio_address, &audio, error);
    if (result == SJ_OK && !(config->flags & SJ_VOICE_RELAY_NO_CONTROL)) {
        result =
            sj_address_from_config("control_address", config->control_address, &control, error);
        if (result != SJ_OK) return result;
        if (sj_address_classify(&control) != SJ_SCOPE_LOOPBACK && !relay->master.signer.has_secret)
            return sj_fail(error, SJ_ERR_CONFIG,
                           "control_address: %s is not loopback, so it needs a control_secret",
                           SJ_ADDRESS_TEXT(&control));
        result = sj_port_open(&relay->control, &control, &options, config->control_transport,
                              "control_transport", error);
    }
    if (result != SJ_OK) return result;
    return sj_port_open(&relay->audio, &audio, &options, config->audio_transport, "audio_transport",
                        error);
}

static bool allocate_tables(sj_voice_relay *relay)
{
    const sj_allocator *allocator = &relay->scene->allocator;
    return sj_table_init(&relay->passes, allocator, PASSES, SJ_TOKEN_ID_SIZE, sizeof(sj_pass)) &&
           sj_index_init(&relay->by_live_address, allocator, SJ_VOICE_RELAY_PLAYERS,
                         &relay->callers->live.address, sizeof(sj_address), sizeof(sj_caller)) &&
           sj_index_init(&relay->by_pending_address, allocator, SJ_VOICE_RELAY_PLAYERS,
                         &relay->callers->pending.address, sizeof(sj_address), sizeof(sj_caller));
}

static void set_up(sj_voice_relay *relay, sj_voice_router *router,
                   const sj_voice_relay_config *config)
{
    relay->router = router;
    relay->scene = &router->scene;
    relay->flags = config->flags;
    relay->max_sessions = config->max_sessions;
    relay->token_lifetime = config->token_lifetime_seconds * SJ_SECOND;
    relay->wall_clock = config->wall_clock;
    relay->master.stamp = SJ_STAMP_LOCAL + 1;
    router->hooks = (sj_router_hooks){relay, deliver, tell_master, cut_off, .tells_limits = true};
    randombytes_buf(relay->host_secret, sizeof relay->host_secret);
    sj_signer_init(&relay->master.signer, config->control_secret, true);
    sj_port_init(&relay->audio, &relay->scene->report, &relay->scene->busy);
    sj_port_init(&relay->control, &relay->scene->report, &relay->scene->busy);
}

sj_result sj_voice_relay_create(const sj_voice_relay_config *config, sj_voice_relay **relay,
                                sj_error *error)
{
    if (!relay) return sj_fail(error, SJ_ERR_ARGUMENT, "relay: must not be NULL");
    *relay = NULL;
    if (sodium_init() < 0) return sj_fail(error, SJ_ERR_SYSTEM, "libsodium did not start");
    sj_voice_relay_config loaded;
    sj_voice_router *router;
    sj_result result = load_config(&loaded, config, error);
    if (result != SJ_OK) return result;
    result =
        sj_voice_router_create(&(sj_voice_router_config){.size = sizeof(sj_voice_router_config),
                                                         .max_players = SJ_VOICE_RELAY_PLAYERS,
                                                         .settings = loaded.settings,
                                                         .allocator = loaded.allocator,
                                                         .context = loaded.context,
                                                         .log = loaded.log,
                                                         .occlusion = loaded.occlusion},
                               &router, error);
    if (result != SJ_OK) return result;
    sj_voice_relay *made = sj_allocate_zeroed(&router->scene.allocator, 1, sizeof *made);
    if (!made) {
        sj_voice_router_destroy(router);
        return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    }
    set_up(made, router, &loaded);
    if (allocate_tables(made))
        result = open_ports(made, &loaded, error);
    else
        result = sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    if (result == SJ_OK)
        *relay = made;
    else
        sj_voice_relay_destroy(made);
    return result;
}

void sj_voice_relay_destroy(sj_voice_relay *relay)
{
    if (!relay || relay->scene->busy) return;
    sj_allocator allocator = relay->scene->allocator;
    sj_voice_router_destroy(relay->router);
    sj_port_close(&relay->audio);
    sj_port_close(&relay->control);
    sj_table_free(&relay->passes, &allocator);
    sj_index_free(&relay->by_live_address, &allocator);
    sj_index_free(&relay->by_pending_address, &allocator);
    sodium_memzero(relay, sizeof *relay);
    sj_release(&allocator, relay, sizeof *relay);
}

/* Gives how many datagrams it read. */
static uint32_t drain(sj_voice_relay *relay, sj_port *port,
                      void (*hear)(sj_voice_relay *, const sj_datagram *))
{
    uint8_t data[SJ_ENVELOPE_ROOM];
    uint32_t count = 0;
    for (; count < DATAGRAMS_PER_UPDATE; count++) {
        sj_datagram datagram = {.data = data, .size = sizeof data};
        if (!sj_port_receive(port, &datagram, relay->scene->now)) break;
        if (datagram.remote.family != SJ_FAMILY_NONE) hear(relay, &datagram);
    }
    relay->backlog |= count == DATAGRAMS_PER_UPDATE;
    if (count) sodium_memzero(data, SJ_WIRE_SMALL_SIZE); /* where a token may have been */
    return count;
}

sj_result sj_voice_relay_update(sj_voice_relay *relay, uint64_t now)
{
    sj_result result = sj_scene_check(relay ? relay->scene : NULL);
    if (result != SJ_OK) return result;
    now = sj_scene_advance(relay->scene, now);
    relay->real_now = sj_now();
    if (!relay->started) sj_relay_start_tokens(relay);
    relay->started = true;
    relay->backlog = false;

    /* Orders first: one who has just left or been muted must not be heard. */
    drain(relay, &relay->control, sj_relay_hear_master);
    uint32_t received = drain(relay, &relay->audio, sj_relay_hear_player);
    relay->router->counters[SJ_VOICE_COUNTER_DATAGRAMS_RECEIVED] += received;
    bool control_works = sj_port_mend(&relay->control, now);
    bool audio_works = sj_port_mend(&relay->audio, now);
    sj_voice_router_update(relay->router, now);
    if (now >= relay->sweep_at) {
        for (size_t i = 0; i < SJ_VOICE_RELAY_PLAYERS; i++) {
            sj_relay_sweep_inherited(relay, &relay->callers[i]);
            sj_relay_sweep_sessions(relay, &relay->callers[i]);
            sj_relay_sweep_token(relay, &relay->callers[i]);
        }
        sj_table_remove_expired(&relay->passes, now);
        relay->sweep_at = now + SWEEP_SPAN;
    }
    flush(relay);
    return audio_works && control_works ? SJ_OK : SJ_ERR_SYSTEM;
}

uint64_t sj_voice_relay_deadline(const sj_voice_relay *relay)
{
    if (!relay || relay->queued || relay->backlog) return 0;
    return sj_min(relay->sweep_at, sj_voice_router_deadline(relay->router));
}

void sj_voice_relay_wait(sj_voice_relay *relay, uint64_t max_ns)
{
    if (!relay) return;
    uint64_t now = sj_after(relay->scene->now, sj_now() - relay->real_now);
    sj_port_wait(&relay->audio, &relay->control,
                 sj_min(max_ns, sj_between(now, sj_voice_relay_deadline(relay))));
}

sj_voice_scene *sj_voice_relay_scene(sj_voice_relay *relay)
{
    return relay ? relay->scene : NULL;
}

const sj_voice_event *sj_voice_relay_poll(sj_voice_relay *relay)
{
    return relay ? sj_voice_router_poll(relay->router) : NULL;
}

const sj_address *sj_voice_relay_audio_address(const sj_voice_relay *relay)
{
    return relay ? &relay->audio.udp.address : NULL;
}

const sj_address *sj_voice_relay_control_address(const sj_voice_relay *relay)
{
    return relay ? &relay->control.udp.address : NULL;
}

uint32_t sj_voice_relay_session_count(const sj_voice_relay *relay)
{
    return relay ? relay->live_count : 0;
}

uint64_t sj_voice_relay_counter(const sj_voice_relay *relay, sj_voice_counter counter)
{
    return relay ? sj_voice_router_counter(relay->router, counter) : 0;
}
