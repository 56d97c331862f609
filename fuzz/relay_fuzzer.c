/*
 * Both ports of one relay, since what the control port orders decides what the audio port does. The
 * fuzzer has the players' keys and the control secret. All that the relay sends must be well formed
 * and sealed for the player that it goes to, and a token must open one session at most. Some inputs
 * go to the other end of the control port instead: see link_end.c.
 */
#include "envelopes.h"
#include "link_end.h"

#include "voice/secure/signature.h"
#include "voice/secure/voice_port.h"

#include <sanjuro/voice/relay.h>

#include <math.h>
#include <sodium.h>

/* In `arg`, the lowest two bits pick a player, and the next three how far from home they are. */
enum {
    TIME,
    ADMIT,
    KNOCK,
    SEAL,
    SEAL_WITH_COUNTER,
    AUDIO_RAW,
    ORDER,
    CONTROL_RAW,
    HELLO,
    STARVE,
    OPS
};

#define PLAYERS 4
#define ODD_ONE 0x80 /* in `arg`: a private token, or a game server at another port */
#define MOST_SESSIONS 3
#define MOST_HANDSHAKES 256

/* What one Ack gave. */
typedef struct handshake {
    sj_cipher cipher;
    sj_address address;
    bool may_have_moved; /* its keys were used from the host's other port */
    unsigned player, token;
} handshake;

typedef struct player {
    sj_voice_token token;
    uint8_t request[SJ_REQUEST_BYTES + SJ_PROOF_SIZE];
    handshake *latest;
    unsigned tokens, last_used; /* tokens are numbered from 1 */
} player;

static fuzz_port audio, control;
static sj_key_pair own_keys;
static handshake handshakes[MOST_HANDSHAKES];

static struct state {
    sj_voice_relay *relay;
    player players[PLAYERS], *knocking;
    const handshake *sealing;
    unsigned handshake_count;
    bool untracked; /* a raw request may have made keys that are not in `handshakes` */
    sj_signer signer;
    uint64_t offer;
} state;

static void take_ack(const sj_datagram *datagram, const sj_wire *ack)
{
    player *p = state.knocking;
    if (!p) {
        state.untracked = true;
        return;
    }
    CHECK(ack->player == p - state.players);
    p->latest = &handshakes[state.handshake_count++];
    *p->latest =
        (handshake){.address = datagram->remote, .player = ack->player, .token = p->tokens};
    CHECK(sj_exchange_as_client(&p->latest->cipher, &own_keys, ack->ack.key));
    if (p->token.kind != SJ_VOICE_TOKEN_PRIVATE) return;
    CHECK(sj_exchange_verify(p->token.secret, p->request, datagram->data,
                             datagram->data + SJ_ACK_BYTES));
    sj_exchange_mix(&p->latest->cipher, p->token.secret, p->request, datagram->data);
}

static void check_plain(const uint8_t *plain, size_t size)
{
    sj_wire packet;
    CHECK(size <= SJ_VOICE_MAX_PACKET_SIZE && sj_wire_read(plain, size, &packet));
    CHECK(packet.tag >= SJ_TAG_NEARBY && packet.tag <= SJ_TAG_PONG);
    if (packet.tag > SJ_TAG_BUS) return;
    CHECK(packet.audio.volume >= 0 && packet.audio.volume <= 1 && fabsf(packet.audio.pan) <= 1);
}

static bool is_at(const handshake *h, const sj_address *address)
{
    return h->may_have_moved ? sj_same_host(&h->address, address)
                             : sj_address_equal(&h->address, address);
}

static void sent_to_player(fuzz_port *port, const sj_datagram *datagram)
{
    uint8_t plain[PORT_ROOM];
    sj_wire packet;
    (void)port;
    if (datagram->data[0] == SJ_TAG_ACK || datagram->data[0] == SJ_TAG_NAK) {
        CHECK(datagram->size < SJ_REQUEST_BYTES); /* No amplification. */
        CHECK(sj_wire_read(datagram->data, datagram->size, &packet));
        if (packet.tag == SJ_TAG_ACK) take_ack(datagram, &packet);
        return;
    }
    for (unsigned i = state.handshake_count; i--;) {
        if (!is_at(&handshakes[i], &datagram->remote) ||
            sj_envelope_open(&handshakes[i].cipher, datagram->data, datagram->size, plain) !=
                SJ_OPENED)
            continue;
        check_plain(plain, datagram->size - SJ_ENVELOPE_OVERHEAD);
        return;
    }
    CHECK(state.untracked);
}

static void sent_to_game(fuzz_port *port, const sj_datagram *datagram)
{
    sj_wire packet;
    (void)port;
    CHECK(sj_wire_read(datagram->data, datagram->size, &packet));
    if (packet.tag == SJ_TAG_STATUS) return;
    CHECK(sj_signer_read(&state.signer, datagram->data, datagram->size, &packet) == SJ_SIGNED_WELL);
    if (packet.value == SJ_WELCOME_OFFER) state.offer = packet.hello.nonce;
    if (packet.value == SJ_WELCOME_ACCEPTED && packet.hello.nonce != state.signer.nonce)
        sj_signer_restart(&state.signer, packet.hello.nonce);
}

static void update(void)
{
    CHECK(sj_voice_relay_update(state.relay, fuzz_now) == SJ_OK);
    CHECK(sj_voice_relay_session_count(state.relay) <= MOST_SESSIONS);
    for (const sj_voice_event *event; (event = sj_voice_relay_poll(state.relay));) {
        CHECK(event->player < SJ_VOICE_RELAY_PLAYERS);
        if (event->kind != SJ_VOICE_EVENT_CONNECTED || state.untracked) continue;
        CHECK(state.sealing && event->player == state.sealing->player);
        player *p = &state.players[event->player];
        CHECK(state.sealing->token > p->last_used);
        p->last_used = state.sealing->token;
    }
}

static void admit(unsigned id, uint32_t kind)
{
    player *p = &state.players[id];
    sj_address home = fuzz_address(id);
    sj_voice_token token;
    if (sj_voice_relay_admit(state.relay, id, &home, kind, 30 * SJ_SECOND, &token) != SJ_OK) return;
    p->token = token;
    p->tokens++;
}

static void knock(player *p, sj_address from)
{
    bool hashed = p->token.kind == SJ_VOICE_TOKEN_PRIVATE;
    sj_wire request = {.tag = SJ_TAG_REQUEST,
                       .request = {.major = SJ_PROTOCOL_MAJOR, .minor = hashed}};
    if (p->tokens == 0) return;
    memcpy(request.request.token, p->token.secret, SJ_VOICE_SECRET_SIZE);
    if (hashed) sj_token_id(p->token.secret, request.request.token);
    memcpy(request.request.key, own_keys.public_key, SJ_VOICE_PUBLIC_KEY_SIZE);
    size_t size = sj_wire_write(&request, p->request);
    sj_exchange_prove(p->token.secret, p->request, NULL, p->request + size);
    port_post(&audio, from, p->request, hashed ? size + SJ_PROOF_SIZE : size);
    state.knocking = p;
    update();
    state.knocking = NULL;
}

static void seal(handshake *h, sj_address from, uint64_t counter, const fuzz_step *step)
{
    h->may_have_moved |= sj_same_host(&h->address, &from) && from.port != h->address.port;
    post_envelope(&audio, from, &h->cipher, counter, step->data, step->size);
    state.sealing = h;
    update();
    state.sealing = NULL;
}

static void order(sj_address from, const sj_wire *packet)
{
    uint8_t data[SJ_CONTROL_ROOM];
    port_post(&control, from, data, sj_signer_write(&state.signer, packet, data));
    update();
}

/* Says Hello, and then again with the nonce that was offered. */
static void greet(sj_address from, fuzz_step *step)
{
    sj_wire hello = {.tag = SJ_TAG_HELLO, .hello.nonce = state.signer.nonce};
    hello.hello.link = fuzz_take(step, 1);
    hello.hello.stamp = (uint32_t)fuzz_take(step, 1);
    hello.value = (uint8_t)fuzz_take(step, 1);
    state.offer = 0;
    order(from, &hello);
    hello.hello.nonce = state.offer;
    if (state.offer) order(from, &hello);
}

static void take_step(fuzz_step *step)
{
    unsigned id = step->arg % PLAYERS;
    player *p = &state.players[id];
    sj_address from = fuzz_address(id + step->arg / PLAYERS);
    sj_address game = fuzz_address(step->arg & ODD_ONE ? 7 : 3);
    sj_wire packet;
    uint64_t counter = step->op % OPS == SEAL_WITH_COUNTER ? fuzz_take(step, 8) : 0;
    check_wire_round_trip(step->data, step->size);
    switch (step->op % OPS) {
    case TIME: fuzz_pass_time(step->arg); break;
    case ADMIT: admit(id, (step->arg & ODD_ONE) != 0); break;
    case KNOCK: knock(p, from); break;
    case SEAL:
    case SEAL_WITH_COUNTER:
        if (!p->latest) break;
        if (step->op % OPS == SEAL) counter = ++p->latest->cipher.sent;
        seal(p->latest, from, counter, step);
        break;
    case AUDIO_RAW: port_post(&audio, from, step->data, step->size); break;
    case ORDER:
        if (sj_wire_read(step->data, step->size, &packet) && packet.tag >= SJ_TAG_BIND)
            order(game, &packet);
        break;
    case CONTROL_RAW: port_post(&control, game, step->data, step->size); break;
    case HELLO: greet(game, step); break;
    default: fuzz_fail_allocations(step->arg);
    }
    update();
}

/* The first step's `op` is the relay's flags, and its `arg` whether there is a control secret. */
void fuzz_run(void)
{
    fuzz_step step;
    fuzz_next(&step);
    if (step.arg & LINK_END) {
        link_end_run(&step);
        return;
    }
    sj_voice_relay_config config = {.size = sizeof config,
                                    .flags = step.op % SJ_VOICE_RELAY_NO_CONTROL,
                                    .max_sessions = MOST_SESSIONS,
                                    .control_secret =
                                        step.arg % 2 ? "a secret for the fuzzer" : NULL,
                                    .audio_transport = &audio.transport,
                                    .control_transport = &control.transport,
                                    .allocator = &fuzz_allocator,
                                    .log = fuzz_log,
                                    .wall_clock = fuzz_wall_clock};
    memset(&state, 0, sizeof state);
    crypto_kx_keypair(own_keys.public_key, own_keys.secret_key);
    sj_signer_init(&state.signer, config.control_secret, false);
    port_open(&audio, sent_to_player);
    port_open(&control, sent_to_game);
    CHECK(sj_voice_relay_create(&config, &state.relay, NULL) == SJ_OK);
    while (fuzz_next(&step))
        take_step(&step);
    sj_voice_relay_destroy(state.relay);
}

#define ORDERED(...) seed_wire(ORDER, 0, (sj_wire){__VA_ARGS__})

static void seed_two_players(const char *name, bool linked)
{
    seed_begin(name);
    SEED(0, linked, "");
    if (linked) SEED(HELLO, 0, "\1\1");
    for (uint16_t id = 0; id < 2; id++) {
        SEED(ADMIT, id ? ODD_ONE + id : id, "");
        SEED(KNOCK, id, "");
        seed_wire(SEAL, id, (sj_wire){.tag = SJ_TAG_PING, .player = id});
        ORDERED(SJ_TAG_POSITION, .extended = linked, .player = id, .position.x = id);
    }
}

static void seed_speech(void)
{
    for (uint16_t i = 0; i < 5; i++) {
        seed_wire(SEAL, 0, (sj_wire){SJ_TAG_AUDIO_UP, .audio = {i, .flags = SJ_AUDIO_KEY_HELD}});
        SEED(TIME, 72, "");
    }
}

void fuzz_write_seeds(void)
{
    link_end_write_seeds();
    seed_two_players("nearby", false);
    ORDERED(SJ_TAG_SET_NAME, .name = "J\xc3\xbcrgen");
    ORDERED(SJ_TAG_META, .meta = {SJ_META_ALIVE, 1, 20});
    ORDERED(SJ_TAG_CONFIG, .config = {{1, 0, 8, 24000, 50}, 5, 20, 1, 1});
    seed_speech();
    ORDERED(SJ_TAG_PAIR_MUTE, .value = 1, .target = 1);
    seed_wire(SEAL, 1, (sj_wire){.tag = SJ_TAG_BYE});

    seed_two_players("radio", true);
    ORDERED(SJ_TAG_POSITION, .player = 1, .position.x = 500);
    ORDERED(SJ_TAG_CENSUS, .value = SJ_CENSUS_BEGIN);
    ORDERED(SJ_TAG_CHANNEL_CREATE, .value = 1, .channel = 1);
    ORDERED(SJ_TAG_CHANNEL_JOIN, .value = 2, .channel = 1);
    ORDERED(SJ_TAG_CHANNEL_JOIN, .player = 1, .channel = 1);
    ORDERED(SJ_TAG_TRANSMIT, .value = 1);
    ORDERED(SJ_TAG_POLICY, .value = 1, .player = 1, .policy.duck = 0.5F);
    ORDERED(SJ_TAG_SPEAKERPHONE, .value = 1, .player = 1);
    seed_speech();
    ORDERED(SJ_TAG_CENSUS, .value = SJ_CENSUS_END, .count = 6);

    /* Player 0 has had two tokens, and tries the second once more after a goodbye. */
    seed_begin("reuse");
    SEED(0, 0, "");
    SEED(ADMIT, 0, "");
    SEED(ADMIT, 0, "");
    for (int i = 0; i < 2; i++) {
        SEED(KNOCK, 0, "");
        seed_wire(SEAL, 0, (sj_wire){.tag = SJ_TAG_BYE});
    }

    seed_begin("bind");
    SEED(0, 0, "");
    ORDERED(SJ_TAG_BIND, .player = 999, .token = {{1}, {198, 51, 100, 1}, 1800001030});
    seed_wire(AUDIO_RAW, 0, (sj_wire){SJ_TAG_REQUEST, .request = {SJ_PROTOCOL_MAJOR, 0, {1}, {9}}});
    seed_wire(CONTROL_RAW, 0, (sj_wire){SJ_TAG_REMOVE_PLAYER, .player = 999});
}
