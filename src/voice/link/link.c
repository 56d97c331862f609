/* A link's lifetime, its sockets and its tick. */
#include "voice/link/link.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/memory.h"
#include "voice/scene/settings.h"

#include <sodium.h>

#define BUFFER_BYTES (1 << 20)

static sj_result load_config(sj_voice_link_config *out, const sj_voice_link_config *in,
                             sj_error *error)
{
    *out = (sj_voice_link_config){0};
    sj_result result = SJ_OK;
    if (in)
        result = sj_struct_load(out, sizeof *out, in, in->size,
                                SJ_SIZE_THROUGH(sj_voice_link_config, wall_clock),
                                "sj_voice_link_config", error);
    if (result != SJ_OK) return result;
    if (out->token_kind > SJ_VOICE_TOKEN_PRIVATE)
        return sj_fail(error, SJ_ERR_CONFIG, "token_kind: must be 0 or 1");
    if (out->token_port > UINT16_MAX)
        return sj_fail(error, SJ_ERR_CONFIG, "token_port: must be at most 65535");
    if (!out->relay_address) out->relay_address = SJ_DEFAULT_CONTROL_ADDRESS;
    if (!out->token_source) out->token_source = "0.0.0.0:0";
    if (!out->wall_clock) out->wall_clock = sj_system_wall_clock;
    return sj_token_lifetime_load(&out->token_lifetime_seconds, error);
}

static sj_result open_ports(sj_link_line *line, const sj_voice_link_config *config, sj_error *error)
{
    const sj_udp_options options = {.buffer_bytes = BUFFER_BYTES};
    sj_result result =
        sj_address_from_config("relay_address", config->relay_address, &line->relay, error);
    if (result != SJ_OK) return result;
    if (line->relay.port == 0 || sj_address_classify(&line->relay) == SJ_SCOPE_WILDCARD)
        return sj_fail(error, SJ_ERR_CONFIG, "relay_address: '%s' needs a host and a port",
                       SJ_ADDRESS_TEXT(&line->relay));
    sj_address own = {.family = line->relay.family};
    if (sj_address_classify(&line->relay) == SJ_SCOPE_LOOPBACK) own = line->relay;
    own.port = 0;
    line->control.roams = true;
    result = sj_port_open(&line->control, &own, &options, config->transport, "transport", error);
    if (result != SJ_OK || !config->token_port) return result;
    result = sj_address_from_config("token_source", config->token_source, &own, error);
    if (result != SJ_OK) return result;
    line->tokens.roams = own.port == 0;
    return sj_port_open(&line->tokens, &own, &options, config->token_transport, "token_transport",
                        error);
}

static void free_line(sj_voice_link *link, sj_link_line *line)
{
    sj_port_close(&line->control);
    sj_port_close(&line->tokens);
    sodium_memzero(line, sizeof *line);
    sj_release(&link->scene.allocator, line, sizeof *line);
}

static void hang_up(sj_voice_link *link)
{
    if (!link->line) return;
    if (link->line->state == SJ_LINK_UP) sj_link_say_hello(link, SJ_HELLO_LEAVING);
    free_line(link, link->line);
    link->line = NULL;
}

static sj_result replace_line(sj_voice_link *link, const sj_voice_link_config *config,
                              sj_error *error)
{
    sj_link_line *line = sj_allocate_zeroed(&link->scene.allocator, 1, sizeof *line);
    if (!line) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    sj_port_init(&line->control, &link->scene.report, &link->scene.busy);
    sj_port_init(&line->tokens, &link->scene.report, &link->scene.busy);
    sj_result result = open_ports(line, config, error);
    if (result != SJ_OK) {
        free_line(link, line);
        return result;
    }
    sj_signer_init(&line->signer, config->control_secret, false);
    line->token_kind = config->token_kind;
    line->token_lifetime = config->token_lifetime_seconds;
    line->token_port = (uint16_t)config->token_port;
    line->wall_clock = config->wall_clock;
    while (!line->id)
        randombytes_buf(&line->id, sizeof line->id);
    hang_up(link);
    link->line = line;
    sj_scene_set_log(&link->scene, config->log, config->context);
    sj_link_start_afresh(link);
    return SJ_OK;
}

sj_result sj_voice_link_restart(sj_voice_link *link, const sj_voice_link_config *config,
                                sj_error *error)
{
    sj_voice_link_config loaded;
    sj_result result = sj_scene_check((sj_voice_scene *)link);
    if (result != SJ_OK) return sj_fail(error, result, "%s", sj_result_text(result));
    result = load_config(&loaded, config, error);
    return result == SJ_OK ? replace_line(link, &loaded, error) : result;
}

sj_result sj_voice_link_create(const sj_voice_link_config *config, sj_voice_link **link,
                               sj_error *error)
{
    if (!link) return sj_fail(error, SJ_ERR_ARGUMENT, "link: must not be NULL");
    *link = NULL;
    if (sodium_init() < 0) return sj_fail(error, SJ_ERR_SYSTEM, "libsodium did not start");
    sj_voice_link_config loaded;
    sj_allocator allocator;
    sj_result result = load_config(&loaded, config, error);
    if (result == SJ_OK) result = sj_allocator_load(&allocator, loaded.allocator, error);
    if (result != SJ_OK) return result;
    sj_voice_link *made = sj_allocate_zeroed(&allocator, 1, sizeof *made);
    if (!made) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    made->scene = (sj_voice_scene){.allocator = allocator,
                                   .max_players = SJ_VOICE_RELAY_PLAYERS,
                                   .channel_size = sizeof(sj_scene_channel),
                                   .member_size = sizeof(sj_link_member),
                                   .changed = sj_link_follow};
    if (sj_scene_init(&made->scene))
        result = replace_line(made, &loaded, error);
    else
        result = sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    if (result == SJ_OK)
        *link = made;
    else
        sj_voice_link_destroy(made);
    return result;
}

void sj_voice_link_destroy(sj_voice_link *link)
{
    if (sj_scene_check((sj_voice_scene *)link) != SJ_OK) return;
    sj_allocator allocator = link->scene.allocator;
    /* VoiceChat v2's relay does not understand a goodbye, so it is told of everything in turn. */
    if (link->line && link->line->state == SJ_LINK_BLIND) {
        for (uint32_t player = 0; player < SJ_VOICE_RELAY_PLAYERS; player++)
            if (link->scene.players[player].stamp)
                sj_voice_scene_remove_player(&link->scene, player);
        for (uint32_t channel = 0; channel < link->scene.channel_room; channel++)
            sj_voice_scene_remove_channel(&link->scene, channel);
    }
    hang_up(link);
    sj_scene_free(&link->scene);
    sodium_memzero(link, sizeof *link);
    sj_release(&allocator, link, sizeof *link);
}

sj_result sj_voice_link_configure(sj_voice_link *link, const sj_voice_settings *settings,
                                  sj_error *error)
{
    sj_voice_settings loaded;
    sj_result result = sj_scene_check((sj_voice_scene *)link);
    if (result != SJ_OK) return sj_fail(error, result, "%s", sj_result_text(result));
    result = sj_settings_load(&loaded, settings, error);
    if (result != SJ_OK) return result;
    if (!sj_settings_fit_config(&loaded))
        return sj_fail(error, SJ_ERR_CONFIG,
                       "range_whisper, range_normal, range_shout: must be at most 1000");
    link->settings = loaded;
    link->configured = true;
    sj_link_send_config(link);
    return SJ_OK;
}

sj_result sj_voice_link_update(sj_voice_link *link, uint64_t now)
{
    sj_result result = sj_scene_check((sj_voice_scene *)link);
    if (result != SJ_OK) return result;
    sj_scene_advance(&link->scene, now);
    link->sent = 0;
    sj_link_liaise(link);
    bool control_works = sj_port_mend(&link->line->control, link->scene.now);
    bool tokens_work = sj_port_mend_unread(&link->line->tokens, link->scene.now);
    sj_link_run_tokens(link);
    sj_link_catch_up(link);
    return control_works && tokens_work ? SJ_OK : SJ_ERR_SYSTEM;
}

sj_voice_scene *sj_voice_link_scene(sj_voice_link *link)
{
    return (sj_voice_scene *)link;
}

const sj_voice_event *sj_voice_link_poll(sj_voice_link *link)
{
    return sj_scene_check((sj_voice_scene *)link) == SJ_OK ? sj_voice_events_pop(&link->events)
                                                           : NULL;
}

bool sj_voice_link_is_up(const sj_voice_link *link)
{
    return link && link->line && link->line->state == SJ_LINK_UP;
}
