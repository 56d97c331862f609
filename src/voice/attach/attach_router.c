/* A router on the connections of a Sanjuro server. */
#include "base/memory.h"
#include "host/server.h"
#include "voice/attach/attach.h"
#include "voice/router/router.h"

static void deliver(void *context, uint32_t player, const sj_wire *wire)
{
    sj_voice_router *router = context;
    sj_voice_packet packet;
    packet.size = (uint32_t)sj_wire_write(wire, packet.data);
    router->scene.busy++;
    sj_result result = sj_server_send(router->attached.server,
                                      (sj_peer){player, router->attached.generations[player]},
                                      router->attached.channel, router->attached.type, &packet);
    router->scene.busy--;
    if (result != SJ_OK && result != SJ_ERR_GONE)
        router->counters[SJ_VOICE_COUNTER_SEND_FAILURES]++;
}

static void seat(sj_voice_router *router, sj_peer peer)
{
    router->attached.generations[peer.slot] = peer.generation;
    if (sj_voice_router_connect(router, peer.slot) == SJ_OK) return;
    /* In the scene all the same, so that removing them ends the wait. */
    sj_scene_touch(&router->scene, peer.slot);
    router->stations[peer.slot].awaits_memory = router->some_await_memory = true;
    router->counters[SJ_VOICE_DROP_NO_MEMORY]++;
    sj_log(&router->scene.report, SJ_LOG_ERROR,
           "voice: out of memory, so slot %lu has no voice yet", (unsigned long)peer.slot);
}

sj_result sj_voice_router_attach(sj_voice_router *router, sj_server *server, uint32_t channel,
                                 uint32_t type, sj_error *error)
{
    if (!router || !server) return sj_fail(error, SJ_ERR_ARGUMENT, "a pointer is NULL");
    if (router->scene.busy || router->attached.server || router->send)
        return sj_fail(error, SJ_ERR_STATE, "the router is attached already, or has `send`");
    sj_result result = sj_attach_check(server->endpoint.protocol, channel, type, error);
    if (result != SJ_OK) return result;
    uint32_t slots = sj_server_max_clients(server), players = router->scene.max_players;
    if (slots > players)
        return sj_fail(error, SJ_ERR_CONFIG, "max_players: is %lu, but the server has %lu slots",
                       (unsigned long)players, (unsigned long)slots);
    router->attached.generations =
        sj_allocate_zeroed(&router->scene.allocator, players, sizeof(uint32_t));
    if (!router->attached.generations) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    router->attached.server = server;
    router->attached.channel = channel;
    router->attached.type = type;
    router->hooks.deliver = deliver;
    sj_peer peer;
    for (uint32_t slot = 0; slot < slots; slot++)
        if (sj_server_peer_at(server, slot, &peer)) seat(router, peer);
    return SJ_OK;
}

bool sj_voice_router_handle(sj_voice_router *router, const sj_event *event, uint64_t now)
{
    if (!router || !event || !router->attached.server) return false;
    uint32_t slot = event->peer.slot;
    bool is_voice = sj_is_voice(event, router->attached.type);
    if (router->scene.busy || slot >= router->scene.max_players) return is_voice;
    sj_scene_advance(&router->scene, now);
    /* Events that were waiting at the attach may be about the slot's last holder. */
    bool is_holder = router->attached.generations[slot] == event->peer.generation;
    if (event->kind == SJ_EVENT_CONNECTED) {
        sj_voice_scene_remove_player(&router->scene, slot);
        seat(router, event->peer);
    } else if (event->kind == SJ_EVENT_DISCONNECTED && is_holder) {
        sj_voice_scene_remove_player(&router->scene, slot);
        router->attached.generations[slot] = 0;
    } else if (is_voice && is_holder) {
        const sj_voice_packet *packet = event->message;
        sj_voice_router_receive(router, slot, packet->data, packet->size, now);
    }
    return is_voice;
}
