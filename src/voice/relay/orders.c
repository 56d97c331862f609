/* Carries out what a game server says on the control port. */
#include "base/clock.h"
#include "voice/relay/relay.h"

#include <math.h>
#include <sodium.h>

#define YEAR (365 * 86400)

static bool bind_token(sj_voice_relay *relay, const sj_wire *order)
{
    if (sj_scene_check_player(relay->scene, order->player) != SJ_OK ||
        order->value > SJ_VOICE_TOKEN_PRIVATE)
        return false;
    sj_voice_token token = {.kind = order->value};
    memcpy(token.secret, order->token.secret, sizeof token.secret);
    sj_address host = {0};
    memcpy(host.host, order->token.ip, sizeof order->token.ip);
    if (!sodium_is_zero(host.host, sizeof host.host)) host.family = SJ_FAMILY_IPV4;

    relay->scene->busy++;
    uint64_t unix_time = relay->wall_clock(relay->scene->context);
    relay->scene->busy--;
    /* It is good through the second that it names. In 2106 that wraps, and the subtraction too. */
    uint32_t left = order->token.expires - (uint32_t)unix_time;
    bool ahead = order->token.expires >= unix_time || left <= YEAR;
    uint64_t lifetime = ahead ? (left + UINT64_C(1)) * SJ_SECOND : 0;
    if (!ahead)
        sj_log_gated(&relay->scene->report, &relay->clock_gate, relay->scene->now, SJ_LOG_WARNING,
                     "the token of player %u arrived expired by %lu s: is this machine's clock "
                     "ahead of the game server's?",
                     order->player, (unsigned long)((uint32_t)unix_time - order->token.expires));
    sj_relay_bind(relay, order->player, &token, &host, sj_min(lifetime, relay->token_lifetime));
    sodium_memzero(&token, sizeof token);
    return true;
}

static void set_option(sj_voice_settings *settings, uint32_t option, bool on)
{
    settings->options = on ? settings->options | option : settings->options & ~option;
}

static bool configure(sj_voice_relay *relay, const sj_wire *order)
{
    sj_voice_settings settings = relay->router->settings;
    const sj_wire_limits *limits = &order->config.limits;
    settings.bitrate = limits->bitrate;
    settings.max_streams = limits->max_streams;
    settings.range_whisper = order->config.whisper;
    settings.range_normal = order->config.normal;
    settings.range_shout = limits->max_range;
    settings.falloff = order->config.falloff;
    set_option(&settings, SJ_VOICE_VEHICLES_MUFFLE, order->config.occlusion);
    set_option(&settings, SJ_VOICE_ALLOW_DETECTION, limits->detection_allowed);
    set_option(&settings, SJ_VOICE_PREFER_DETECTION, limits->detection_preferred == 1);
    const sj_voice_settings *old = &relay->router->settings;
    if (settings.options == old->options && settings.bitrate == old->bitrate &&
        settings.max_streams == old->max_streams && settings.range_whisper == old->range_whisper &&
        settings.range_normal == old->range_normal && settings.range_shout == old->range_shout &&
        settings.falloff == old->falloff)
        return true;
    if (!sj_settings_fit_config(&settings) ||
        sj_voice_router_configure(relay->router, &settings, NULL) != SJ_OK)
        return false;
    sj_log(
        &relay->scene->report, SJ_LOG_INFO,
        "the game server has set ranges %g, %g and %g, falloff %g, occlusion %s, voice detection "
        "%s, "
        "%u bit/s and %u streams",
        (double)settings.range_whisper, (double)settings.range_normal, (double)settings.range_shout,
        (double)settings.falloff, order->config.occlusion ? "on" : "off",
        limits->detection_allowed ? "allowed" : "forbidden", limits->bitrate, limits->max_streams);
    return true;
}

static sj_result place(sj_voice_relay *relay, const sj_wire *order)
{
    uint8_t vehicle = order->position.vehicle;
    sj_result result = sj_voice_scene_set_position(
        relay->scene, order->player,
        &(sj_voice_position){.size = sizeof(sj_voice_position),
                             .flags = order->extended ? 0 : SJ_VOICE_NO_HEADING,
                             .x = order->position.x,
                             .y = order->position.y,
                             .z = order->position.z,
                             .heading = order->position.heading,
                             .interior = order->position.interior,
                             .world = order->position.world,
                             .vehicle = vehicle <= SJ_VOICE_CLOSED_VEHICLE ? vehicle : 0});
    if (result == SJ_OK) sj_relay_note_presence(relay, &relay->callers[order->player]);
    return result;
}

static sj_result set_meta(sj_voice_relay *relay, const sj_wire *order, bool from_link)
{
    uint8_t preset = order->meta.preset <= SJ_VOICE_SHOUT ? order->meta.preset : SJ_VOICE_NORMAL;
    float distance = isfinite(order->meta.distance) ? order->meta.distance : 0;
    /* VoiceChat v2's plugin fills the half that it does not mean with these values. */
    bool split = !from_link && relay->flags & SJ_VOICE_RELAY_SPLIT_META;
    bool flags_only = split && order->meta.preset == SJ_VOICE_NORMAL && distance == -1;
    bool range_only = split && !flags_only && order->meta.flags == SJ_META_ALIVE;
    sj_result result = sj_scene_check_player(relay->scene, order->player);
    /* Each census has this for every player, so a lost end of a session is made good. */
    if (result == SJ_OK && from_link) sj_relay_note_presence(relay, &relay->callers[order->player]);
    if (!range_only && result == SJ_OK)
        result = sj_voice_scene_set_flags(relay->scene, order->player,
                                          (order->meta.flags & 15U) ^ SJ_META_ALIVE);
    if (!flags_only && result == SJ_OK)
        result = sj_voice_scene_set_range(relay->scene, order->player, preset, distance);
    return result;
}

static sj_result set_policy(sj_voice_scene *scene, const sj_wire *order)
{
    float duck = order->policy.duck;
    return sj_voice_scene_set_policy(
        scene, order->player, order->value <= SJ_VOICE_EXCLUSIVE ? order->value : SJ_VOICE_MIX,
        isnan(duck) ? duck : fminf(fmaxf(duck, 0), 1));
}

static sj_result change_channel(sj_voice_scene *scene, const sj_wire *order)
{
    const sj_scene_channel *channel = sj_scene_channel_at(scene, order->channel);
    if (!channel) return SJ_ERR_GONE;
    bool filter = order->tag == SJ_TAG_CHANNEL_FILTER;
    return sj_voice_scene_set_channel(scene, order->channel,
                                      filter ? order->value : channel->filter,
                                      filter ? channel->priority : order->value);
}

static sj_result change_scene(sj_voice_relay *relay, const sj_wire *order, bool from_link)
{
    sj_voice_scene *scene = relay->scene;
    uint32_t player = order->player, channel = order->channel;
    switch (order->tag) {
    case SJ_TAG_POSITION: return place(relay, order);
    case SJ_TAG_META: return set_meta(relay, order, from_link);
    case SJ_TAG_CHANNEL_CREATE:
        return sj_voice_scene_set_channel(scene, channel, order->value, order->create.priority);
    case SJ_TAG_CHANNEL_DESTROY: return sj_voice_scene_remove_channel(scene, channel);
    case SJ_TAG_CHANNEL_JOIN:
        return sj_scene_join(scene, player, channel,
                             from_link && order->value <= SJ_KEY_DOWN ? order->value
                                                                      : SJ_KEY_BY_MASK);
    case SJ_TAG_CHANNEL_LEAVE: return sj_voice_scene_leave(scene, player, channel);
    case SJ_TAG_CHANNEL_FILTER:
    case SJ_TAG_CHANNEL_PRIORITY: return change_channel(scene, order);
    case SJ_TAG_TRANSMIT: return sj_scene_set_mask(scene, player, order->value, order->mask);
    case SJ_TAG_REMOVE_PLAYER: return sj_voice_scene_remove_player(scene, player);
    case SJ_TAG_POLICY: return set_policy(scene, order);
    case SJ_TAG_SET_NAME: return sj_voice_scene_set_name(scene, player, order->name);
    case SJ_TAG_PAIR_MUTE:
        return sj_voice_scene_mute_pair(scene, player, order->target, order->value);
    case SJ_TAG_SPEAKERPHONE: return sj_voice_scene_set_speakerphone(scene, player, order->value);
    default: return SJ_ERR_ARGUMENT;
    }
}

bool sj_relay_obey(sj_voice_relay *relay, const sj_wire *order, bool from_link)
{
    if (order->tag == SJ_TAG_BIND) return bind_token(relay, order);
    if (order->tag == SJ_TAG_CONFIG) return configure(relay, order);
    sj_result result = change_scene(relay, order, from_link);
    if (result == SJ_ERR_MEMORY) sj_relay_count(relay, SJ_VOICE_DROP_NO_MEMORY);
    return result != SJ_ERR_ARGUMENT;
}
