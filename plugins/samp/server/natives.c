/* The natives of voicechat.inc. Each returns 1, unless it says otherwise, and 0 for a wrong call.
 */
#include <math.h>

#include "arguments.h"
#include "voice/scene/scene.h"

/* clang-format off */
#define ANY(name) {name, ARGUMENT_WHOLE, INT32_MIN, INT32_MAX}
#define UP_TO(name, high) {name, ARGUMENT_WHOLE, 0, high}
#define ID(name) UP_TO(name, SJ_VOICE_RELAY_PLAYERS - 1)
#define REAL(name) {name, ARGUMENT_REAL, -1e9, 1e9}
#define SHARE(name) {name, ARGUMENT_REAL, 0, 1}
#define TEXT(name) {name, ARGUMENT_TEXT, 0, 0}
#define PLAYER ID("playerid")
#define CHANNEL {"channelid", ARGUMENT_CHANNEL, 0, 0}
#define FILTER UP_TO("filter", SJ_VOICE_PHONE)
#define PRIORITY UP_TO("priority", UINT8_MAX)
#define POSITION PLAYER, REAL("x"), REAL("y"), REAL("z"), ANY("interior"), ANY("vworld"), \
                 UP_TO("vehState", SJ_VOICE_CLOSED_VEHICLE), {"heading", ARGUMENT_HEADING, -1e9, 1e9}
#define NO_PARAMETERS {NULL, ARGUMENT_END, 0, 0}

#define NATIVES(X) \
    X(CreateChannel, create_channel, FILTER, ANY("positional"), PRIORITY) \
    X(DestroyChannel, destroy_channel, CHANNEL) \
    X(AddToChannel, add_to_channel, PLAYER, CHANNEL) \
    X(RemoveFromChannel, remove_from_channel, PLAYER, CHANNEL) \
    X(SetChannelFilter, set_channel_filter, CHANNEL, FILTER) \
    X(SetChannelPriority, set_channel_priority, CHANNEL, PRIORITY) \
    X(IsInChannel, is_in_channel, ANY("playerid"), ANY("channelid")) \
    X(IsValidChannel, is_valid_channel, ANY("channelid")) \
    X(GetChannelCount, get_channel_count, NO_PARAMETERS) \
    X(GetChannelMemberCount, get_member_count, ANY("channelid")) \
    X(GetChannelPlayers, get_members, ANY("channelid"), ANY("players"), UP_TO("maxplayers", INT32_MAX)) \
    X(UpdatePosition, update_position, POSITION) \
    X(SetPlayerRange, set_range, PLAYER, UP_TO("preset", SJ_VOICE_SHOUT), REAL("override_units")) \
    X(SetPlayerFlags, set_flags, PLAYER, ANY("muted"), ANY("deafen"), ANY("alive"), ANY("spectator")) \
    X(SetTransmitting, set_transmitting, PLAYER, ANY("on"), ANY("channelMask")) \
    X(SetChannelTransmit, set_channel_transmit, PLAYER, CHANNEL, ANY("on")) \
    X(SetMixPolicy, set_policy, PLAYER, UP_TO("policy", SJ_VOICE_EXCLUSIVE), SHARE("duckLevel"), \
      SHARE("proximityFloor")) \
    X(MutePlayer, mute_player, PLAYER, ID("targetid"), ANY("mute")) \
    X(SetSpeakerphone, set_speakerphone, PLAYER, ANY("on")) \
    X(SetPlayerName, set_name, PLAYER, TEXT("name")) \
    X(IsPlayerConnected, is_connected, ANY("playerid")) \
    X(OnPlayerConnect, connect_player, PLAYER, TEXT("ip")) \
    X(OnPlayerDisconnect, disconnect_player, PLAYER) \
    X(RegisterPlayerIp, register_ip, PLAYER, TEXT("ip")) \
    X(ReloadConfig, reload_config, NO_PARAMETERS) \
    X(AutoConnect, auto_connect, PLAYER, TEXT("ip"), TEXT("name")) \
    X(AutoDisconnect, auto_disconnect, PLAYER) \
    X(AutoPosition, auto_position, POSITION)
/* clang-format on */

#define ARG(position) (call->arguments[position].whole)
#define SCENE (call->plugin->scene)
#define ROSTER (&call->plugin->roster)

static cell outcome(const struct call *call, sj_result result)
{
    return result == SJ_OK ? 1 : call_refuse(call, "%s", sj_result_text(result));
}

static cell create_channel(const struct call *call)
{
    cell channel = (cell)channel_create(call->plugin, call->script, ARG(0), ARG(2));
    return channel ? channel : call_refuse(call, "there is no room for another channel");
}

static cell destroy_channel(const struct call *call)
{
    channel_destroy(call->plugin, ARG(0));
    return 1;
}

static cell add_to_channel(const struct call *call)
{
    return outcome(call, sj_voice_scene_join(SCENE, ARG(0), ARG(1)));
}

static cell remove_from_channel(const struct call *call)
{
    return outcome(call, sj_voice_scene_leave(SCENE, ARG(0), ARG(1)));
}

static cell set_channel_filter(const struct call *call)
{
    return outcome(
        call, sj_voice_scene_set_channel(SCENE, ARG(0), ARG(1), SCENE->channels[ARG(0)]->priority));
}

static cell set_channel_priority(const struct call *call)
{
    return outcome(
        call, sj_voice_scene_set_channel(SCENE, ARG(0), SCENE->channels[ARG(0)]->filter, ARG(1)));
}

static cell is_in_channel(const struct call *call)
{
    return sj_voice_scene_is_member(SCENE, ARG(0), ARG(1));
}

static cell is_valid_channel(const struct call *call)
{
    return sj_voice_scene_has_channel(SCENE, ARG(0));
}

static cell get_channel_count(const struct call *call)
{
    return (cell)SCENE->channel_count;
}

static cell get_member_count(const struct call *call)
{
    return (cell)sj_voice_scene_members(SCENE, ARG(0), NULL, 0);
}

static cell get_members(const struct call *call)
{
    uint32_t count = sj_voice_scene_members(SCENE, ARG(0), NULL, 0);
    if (count > ARG(2)) count = ARG(2);
    if (count == 0) return 0;
    cell *players = amx_array(call->plugin->table, call->script, (cell)ARG(1), (cell)count);
    if (!players) return call_refuse(call, "players is not an array of maxplayers cells");
    sj_voice_scene_members(SCENE, ARG(0), (uint32_t *)players, count);
    return (cell)count;
}

static sj_voice_position position_of(const struct call *call)
{
    const struct argument *a = call->arguments;
    bool has_heading = a[7].real != INFINITY;
    return (sj_voice_position){.size = sizeof(sj_voice_position),
                               .flags = has_heading ? 0 : SJ_VOICE_NO_HEADING,
                               .x = a[1].real,
                               .y = a[2].real,
                               .z = a[3].real,
                               .heading = has_heading ? a[7].real : 0,
                               .interior = a[4].whole,
                               .world = a[5].whole,
                               .vehicle = a[6].whole};
}

static cell update_position(const struct call *call)
{
    return outcome(call, roster_place(ROSTER, ARG(0), position_of(call)));
}

static cell set_range(const struct call *call)
{
    return outcome(call, sj_voice_scene_set_range(SCENE, ARG(0), ARG(1), call->arguments[2].real));
}

static cell set_flags(const struct call *call)
{
    uint32_t flags = (ARG(1) ? SJ_VOICE_MUTED : 0U) | (ARG(2) ? SJ_VOICE_DEAFENED : 0U) |
                     (ARG(3) ? 0U : SJ_VOICE_DEAD) | (ARG(4) ? SJ_VOICE_SPECTATOR : 0U);
    return outcome(call, sj_voice_scene_set_flags(SCENE, ARG(0), flags));
}

static cell set_transmitting(const struct call *call)
{
    return outcome(call, sj_scene_transmit_by_mask(SCENE, ARG(0), ARG(1), ARG(2)));
}

static cell set_channel_transmit(const struct call *call)
{
    if (!sj_voice_scene_is_member(SCENE, ARG(0), ARG(1)))
        return call_refuse(call, "player %lu is not in channel %lu", (unsigned long)ARG(0),
                           (unsigned long)ARG(1));
    return outcome(call, sj_voice_scene_transmit(SCENE, ARG(0), ARG(1), ARG(2)));
}

static cell set_policy(const struct call *call)
{
    return outcome(call, sj_voice_scene_set_policy(SCENE, ARG(0), ARG(1), call->arguments[2].real));
}

static cell mute_player(const struct call *call)
{
    return outcome(call, sj_voice_scene_mute_pair(SCENE, ARG(0), ARG(1), ARG(2)));
}

static cell set_speakerphone(const struct call *call)
{
    return outcome(call, sj_voice_scene_set_speakerphone(SCENE, ARG(0), ARG(1)));
}

static cell set_name(const struct call *call)
{
    return outcome(call, sj_voice_scene_set_name(SCENE, ARG(0), call->arguments[1].text));
}

static cell is_connected(const struct call *call)
{
    return sj_voice_link_is_connected(call->plugin->link, ARG(0));
}

/* As in VoiceChat v2, one that does not parse lets the token work from anywhere. */
static const sj_address *host_of(const struct call *call, sj_address *host)
{
    const char *text = call->arguments[1].text;
    if (sj_address_parse(text, host, NULL) == SJ_OK && host->family == SJ_FAMILY_IPV4) return host;
    call_refuse(call,
                "'%s' is no IPv4 address: the token will work from any, and not go to the cmd port",
                text);
    return NULL;
}

static cell connect_player(const struct call *call)
{
    roster_connect(ROSTER, ARG(0), host_of(call, &(sj_address){0}));
    return 1;
}

static cell disconnect_player(const struct call *call)
{
    roster_disconnect(ROSTER, ARG(0));
    return 1;
}

static cell register_ip(const struct call *call)
{
    roster_move(ROSTER, ARG(0), host_of(call, &(sj_address){0}));
    return 1;
}

static cell reload_config(const struct call *call)
{
    return plugin_reload(call->plugin);
}

static cell auto_connect(const struct call *call)
{
    if (!roster_arrive(ROSTER, ARG(0), call->arguments[2].text)) return 1;
    if (!callbacks_exist(call->plugin, "Voice_ManualConnect"))
        roster_auto_connect(ROSTER, ARG(0), host_of(call, &(sj_address){0}));
    if (SCENE->players[ARG(0)].name[0]) return 1;
    return outcome(call, sj_voice_scene_set_name(SCENE, ARG(0), call->arguments[2].text));
}

static cell auto_disconnect(const struct call *call)
{
    roster_auto_disconnect(ROSTER, ARG(0));
    return 1;
}

static cell auto_position(const struct call *call)
{
    sj_voice_position position = position_of(call);
    return outcome(call, roster_auto_place(ROSTER, ARG(0), &position));
}

static cell run(struct call *call, const cell *params, cell (*handler)(const struct call *))
{
    if (!call->plugin->link) return 0;
    if (call_read(call, params)) return handler(call);
    /* Coordinates come from the player's own client, which must not stay where it last was. */
    if ((handler == update_position || handler == auto_position) &&
        params[0] >= (cell)sizeof(cell) && (uint32_t)params[1] < SJ_VOICE_RELAY_PLAYERS &&
        SCENE->players[params[1]].position.size)
        sj_voice_scene_set_position(
            SCENE, (uint32_t)params[1],
            &(sj_voice_position){.size = sizeof(sj_voice_position), .flags = SJ_VOICE_NOWHERE});
    return 0;
}

/* A native is not told which one it is, so each needs a function of its own. */
#define DEFINE(name, handler, ...)                                                                 \
    static cell native_##handler(amx *script, const cell *params)                                  \
    {                                                                                              \
        static const struct signature signature = {"Voice_" #name, {__VA_ARGS__}};                 \
        static struct complaints complaints;                                                       \
        struct call call = {the_plugin(), script, &signature, .complaints = &complaints};          \
        return run(&call, params, handler);                                                        \
    }
NATIVES(DEFINE)

void natives_register(const struct plugin *plugin, amx *script)
{
#define LIST(name, handler, ...) {"Voice_" #name, native_##handler},
    static const struct amx_native natives[] = {NATIVES(LIST)};
    amx_register(plugin->table, script, natives, (int)(sizeof natives / sizeof *natives));
}
