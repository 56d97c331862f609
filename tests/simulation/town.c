/* A relay, a game's link to it, and guests who stand in pairs, each out of the others' range. */
#include "simulation.h"

#include "voice/client/voice_client.h"
#include "voice/secure/signature.h"

#include <string.h>

#define SECRET "the town's control secret"
#define PAIR_DISTANCE 19

typedef struct guest {
    sj_voice_audio *audio;
    sj_voice_client *client;
    uint16_t sequence;
    bool admitted, reached_in_calm;
    uint64_t frames_before; /* what their audio had received until then */
} guest;

static struct town {
    sj_voice_relay *relay;
    sj_voice_link *link;
    uint32_t token_kind;
    guest guests[GUESTS];
} town;

static const char *name_of(int index, char text[SJ_ADDRESS_TEXT_SIZE])
{
    return sj_address_format(&sim.nodes[index].address, text);
}

static uint64_t frames_received(const guest *g)
{
    sj_voice_audio_status status = {.size = sizeof status};
    sj_voice_audio_read_status(g->audio, &status);
    return status.frames_received;
}

/* Opens what a guest is sent with a copy of their cipher, which spares decoding it. */
static bool listen_in(const node *at, const packet *arrived)
{
    uint32_t index = (uint32_t)(at - sim.nodes) - FIRST_GUEST;
    guest *g = &town.guests[index];
    uint8_t plain[SJ_ENVELOPE_ROOM];
    sj_cipher cipher = g->client->cipher;
    sj_wire wire;
    if (!g->client->connected ||
        sj_envelope_open(&cipher, arrived->data, arrived->size, plain) != SJ_OPENED ||
        !sj_wire_read(plain, arrived->size - SJ_ENVELOPE_OVERHEAD, &wire) ||
        wire.tag != SJ_TAG_NEARBY)
        return true;
    uint32_t label = canned_label(&wire), speaker = label / 2;
    require(CHECK_RELAY_RANGE, speaker == (index ^ 1) && wire.player == speaker,
            "listener and speaker", index, speaker);
    if (!g->reached_in_calm) g->frames_before = frames_received(g);
    if (label % 2) g->reached_in_calm = true;
    return true;
}

/*
 * The relay says only once that a session has ended. If that is lost, the guest gets back in by
 * nothing but the relay's request for a token.
 */
static bool lose_news(const node *at, const packet *arrived)
{
    sj_wire wire;
    (void)at;
    bool lost = arrived->size > SJ_SIGNATURE_SIZE &&
                sj_wire_read(arrived->data, arrived->size - SJ_SIGNATURE_SIZE, &wire) &&
                wire.tag == SJ_TAG_STATUS && wire.status.event == SJ_STATUS_SESSION && !wire.value;
    tallies[FAULT_NEWS_LOST] += lost;
    return !lost;
}

/* Seals a canned frame as the client would seal one from its microphone. */
static void speak(uint32_t index)
{
    guest *g = &town.guests[index];
    uint8_t opus[CANNED_SIZE], envelope[SJ_ENVELOPE_ROOM], subkey[SJ_ENVELOPE_KEY_SIZE];
    sj_wire wire = canned_frame(opus, g->sequence++, 2 * index + sim.calm);
    size_t size = sj_wire_write(&wire, envelope + SJ_ENVELOPE_HEAD);
    sj_aead_job job = sj_envelope_begin(&g->client->cipher, sj_prefix_draw(&g->client->prefixes),
                                        envelope, size, subkey);
    sj_aead_seal(&job, 1);
    sj_datagram datagram = {
        .data = envelope, .size = size + SJ_ENVELOPE_OVERHEAD, .remote = g->client->relay};
    const sj_transport *transport = &sim.nodes[FIRST_GUEST + index].transport;
    transport->send(transport->context, &datagram, sim.now);
}

static void run_guest(uint32_t index)
{
    guest *g = &town.guests[index];
    node *at = &sim.nodes[FIRST_GUEST + index];
    char relay[SJ_ADDRESS_TEXT_SIZE];
    if (!node_runs(at)) return;
    if (!g->client) {
        sj_voice_audio_config sound = {.size = sizeof sound, .allocator = &allocator};
        if (!g->audio && !succeeded(sj_voice_audio_create(&sound, &g->audio, NULL))) return;
        sj_voice_client_config config = {.size = sizeof config,
                                         .relay_address = name_of(RELAY_AUDIO, relay),
                                         .audio = g->audio,
                                         .transport = &at->transport,
                                         .allocator = &allocator,
                                         .context = at,
                                         .log = write_log};
        if (!succeeded(sj_voice_client_create(&config, &g->client, NULL))) return;
    }
    sj_voice_token token;
    if (town.link && sj_voice_link_token(town.link, index, &token) == SJ_OK)
        sj_voice_client_add_token(g->client, &token);
    succeeded(sj_voice_client_update(g->client, sim.now));
    if (g->client->connected && chance(200)) speak(index);
}

static void run_relay(void)
{
    node *at = &sim.nodes[RELAY_AUDIO];
    char audio[SJ_ADDRESS_TEXT_SIZE], control[SJ_ADDRESS_TEXT_SIZE];
    if (!node_runs(at)) return;
    if (!town.relay) {
        sj_voice_relay_config config = {.size = sizeof config,
                                        .max_sessions = 2 * GUESTS,
                                        .audio_address = name_of(RELAY_AUDIO, audio),
                                        .control_address = name_of(RELAY_CONTROL, control),
                                        .control_secret = SECRET,
                                        .audio_transport = &at->transport,
                                        .control_transport = &sim.nodes[RELAY_CONTROL].transport,
                                        .allocator = &allocator,
                                        .context = at,
                                        .log = write_log,
                                        .wall_clock = wall_clock};
        if (!succeeded(sj_voice_relay_create(&config, &town.relay, NULL))) return;
    }
    succeeded(sj_voice_relay_update(town.relay, sim.now));
}

static bool admit(uint32_t index)
{
    uint32_t pair = index / 2;
    sj_voice_position position = {
        .size = sizeof position, .x = (float)(pair * PAIR_DISTANCE), .y = (float)(index % 2)};
    return succeeded(
               sj_voice_scene_set_position(sj_voice_link_scene(town.link), index, &position)) &&
           succeeded(
               sj_voice_link_admit(town.link, index, &sim.nodes[FIRST_GUEST + index].address));
}

static void run_link(void)
{
    node *at = &sim.nodes[LINK];
    char control[SJ_ADDRESS_TEXT_SIZE];
    if (!node_runs(at)) return;
    if (!town.link) {
        sj_voice_link_config config = {.size = sizeof config,
                                       .token_kind = town.token_kind,
                                       .token_lifetime_seconds = TOKEN_LIFETIME,
                                       .relay_address = name_of(RELAY_CONTROL, control),
                                       .control_secret = SECRET,
                                       .transport = &at->transport,
                                       .allocator = &allocator,
                                       .context = at,
                                       .log = write_log,
                                       .wall_clock = wall_clock};
        if (!succeeded(sj_voice_link_create(&config, &town.link, NULL))) return;
    }
    for (uint32_t i = 0; i < GUESTS; i++)
        if (!town.guests[i].admitted) town.guests[i].admitted = admit(i);
    succeeded(sj_voice_link_update(town.link, sim.now));
}

void town_tick(void)
{
    run_link();
    run_relay();
    for (uint32_t i = 0; i < GUESTS; i++)
        run_guest(i);
}

static void crash_guest(uint32_t index)
{
    guest *g = &town.guests[index];
    tallies[FAULT_CLIENT_CRASH]++;
    sim.nodes[FIRST_GUEST + index].mute_until = sim.now + 1;
    sj_voice_client_destroy(g->client);
    g->client = NULL;
    g->reached_in_calm = false;
}

void town_strike_again(void)
{
    sim.nodes[LINK].tap = lose_news;
    crash_guest(below(GUESTS));
}

void town_strike(void)
{
    uint32_t index = below(GUESTS), kind = below(4);
    if (kind == 0 && town.relay) {
        tallies[FAULT_RELAY_CRASH]++;
        sj_voice_relay_destroy(town.relay);
        town.relay = NULL;
    } else if (kind == 1 && town.link) {
        tallies[FAULT_LINK_CRASH]++;
        sim.nodes[LINK].mute_until = sim.now + 1;
        sj_voice_link_destroy(town.link);
        town.link = NULL;
        for (uint32_t i = 0; i < GUESTS; i++)
            town.guests[i].admitted = false;
    } else if (kind == 2 && town.guests[index].client) {
        crash_guest(index);
    } else if (kind == 3) {
        tallies[FAULT_NAT]++;
        network_readdress(&sim.nodes[FIRST_GUEST + index]);
        town.guests[index].admitted = false;
    }
}

static bool has_heard_in_calm(const guest *g)
{
    return g->reached_in_calm && frames_received(g) > g->frames_before;
}

bool town_has_recovered(void)
{
    for (uint32_t i = 0; i < GUESTS; i++)
        if (!has_heard_in_calm(&town.guests[i]) || !sj_voice_link_is_connected(town.link, i))
            return false;
    return sj_voice_link_is_up(town.link) && sj_voice_relay_session_count(town.relay) == GUESTS;
}

void town_open(void)
{
    town.token_kind = chance(500) ? SJ_VOICE_TOKEN_PRIVATE : SJ_VOICE_TOKEN_CLEAR;
    for (int i = 0; i < GUESTS; i++)
        sim.nodes[FIRST_GUEST + i].tap = listen_in;
}

void town_close(void)
{
    for (int i = 0; i < GUESTS; i++) {
        sj_voice_client_destroy(town.guests[i].client);
        sj_voice_audio_destroy(town.guests[i].audio);
    }
    sj_voice_link_destroy(town.link);
    sj_voice_relay_destroy(town.relay);
    memset(&town, 0, sizeof town);
}
