/*
 * A link, with the fuzzer as its relay, which has the control secret. All that the link sends must
 * be well signed, its events must agree with one another, and nothing that lacks the secret or
 * comes from elsewhere may change it.
 */
#include "link_end.h"

#include "envelopes.h"

#include "voice/secure/signature.h"

#include <sanjuro/voice/link.h>

/* In `arg`, the lowest two bits pick a player, or the value of a Welcome. */
enum {
    TIME,
    ADMIT,
    REMOVE,
    WELCOME, /* answers the latest Hello; the data is laid over its nonce, stamp and link */
    SIGNED,
    RAW,
    STARVE,
    OPS
};

#define PLAYERS 4
#define STRANGER 0x80 /* in `arg`: it comes from another port */
#define SECRET "a secret for the fuzzer"

static const sj_address relay = {{127, 0, 0, 1}, 7778, SJ_FAMILY_IPV4};
static fuzz_port control, tokens;

static struct state {
    sj_voice_link *link;
    sj_signer signer;
    sj_wire hello;
    bool admitted[PLAYERS], connected[PLAYERS], talking[PLAYERS];
} state;

static void sent_to_relay(fuzz_port *port, const sj_datagram *datagram)
{
    sj_wire packet;
    (void)port;
    CHECK(sj_address_equal(&datagram->remote, &relay));
    /* The link signs under the nonce of its latest Hello, and may count afresh under the same. */
    sj_signer reader = state.signer;
    sj_signer_restart(&reader, state.hello.hello.nonce);
    sj_signed verdict = sj_signer_read(&reader, datagram->data, datagram->size, &packet);
    CHECK(verdict == SJ_SIGNED_WELL || (verdict == SJ_SIGNED_BADLY && !reader.nonce));
    if (verdict == SJ_SIGNED_WELL && packet.tag == SJ_TAG_HELLO) state.hello = packet;
}

static void sent_to_player(fuzz_port *port, const sj_datagram *datagram)
{
    sj_wire packet;
    (void)port;
    CHECK(sj_wire_read(datagram->data, datagram->size, &packet) && packet.tag == SJ_TAG_TOKEN);
    CHECK(packet.player < PLAYERS && state.admitted[packet.player]);
    sj_address home = fuzz_address(packet.player);
    CHECK(memcmp(datagram->remote.host, home.host, sizeof home.host) == 0);
}

static void flip(bool *fact, bool to)
{
    CHECK(*fact != to);
    *fact = to;
}

/* Gives how many events there were. */
static unsigned update(void)
{
    unsigned count = 0;
    CHECK(sj_voice_link_update(state.link, fuzz_now) == SJ_OK);
    for (const sj_voice_event *e; (e = sj_voice_link_poll(state.link));) {
        CHECK(e->player < PLAYERS);
        if (e->kind == SJ_VOICE_EVENT_NEW_TOKEN) continue;
        count++;
        if (e->kind == SJ_VOICE_EVENT_CONNECTED || e->kind == SJ_VOICE_EVENT_DISCONNECTED)
            flip(&state.connected[e->player], e->kind == SJ_VOICE_EVENT_CONNECTED);
        else
            flip(&state.talking[e->player], e->kind == SJ_VOICE_EVENT_STARTED_TALKING);
    }
    for (uint32_t id = 0; id < PLAYERS; id++) {
        CHECK(sj_voice_link_is_connected(state.link, id) == state.connected[id]);
        CHECK(state.talking[id] <= state.connected[id] &&
              state.connected[id] <= state.admitted[id]);
    }
    return count;
}

static void post(const fuzz_step *step, const uint8_t *data, size_t size, bool is_signed)
{
    update(); /* One Hello too many is noticed only by the update after it. */
    bool was_up = sj_voice_link_is_up(state.link);
    port_post(&control, step->arg & STRANGER ? fuzz_address(3) : relay, data, size);
    unsigned events = update();
    /* A mutation can copy a greeting that the link has yet to answer, but cannot make a Status. */
    bool is_forged = state.signer.has_secret && !is_signed && size && data[0] != SJ_TAG_WELCOME;
    if (!(step->arg & STRANGER) && !is_forged) return;
    CHECK(events == 0 && (was_up || !sj_voice_link_is_up(state.link)));
}

static void sign_and_post(const fuzz_step *step, const sj_wire *packet)
{
    uint8_t data[SJ_CONTROL_ROOM];
    post(step, data, sj_signer_write(&state.signer, packet, data), true);
}

static void welcome(fuzz_step *step)
{
    sj_wire packet = state.hello;
    packet.tag = SJ_TAG_WELCOME;
    packet.value = step->arg % 4;
    packet.hello.nonce ^= fuzz_take(step, 1);
    packet.hello.stamp ^= (uint32_t)fuzz_take(step, 4);
    packet.hello.link ^= fuzz_take(step, 1);
    if (packet.value == SJ_WELCOME_ACCEPTED && packet.hello.nonce != state.signer.nonce)
        sj_signer_restart(&state.signer, packet.hello.nonce);
    sign_and_post(step, &packet);
}

static void take_step(fuzz_step *step)
{
    uint32_t id = step->arg % PLAYERS;
    sj_address home = fuzz_address(id);
    sj_wire packet;
    switch (step->op % OPS) {
    case TIME: fuzz_pass_time(step->arg); break;
    case ADMIT:
        CHECK(sj_voice_link_admit(state.link, id, &home) == SJ_OK);
        state.admitted[id] = true;
        break;
    case REMOVE:
        sj_voice_scene_remove_player(sj_voice_link_scene(state.link), id);
        state.admitted[id] = false;
        break;
    case WELCOME: welcome(step); break;
    case SIGNED:
        if (sj_wire_read(step->data, step->size, &packet) && packet.tag >= SJ_TAG_BIND)
            sign_and_post(step, &packet);
        break;
    case RAW: post(step, step->data, step->size, false); break;
    default: fuzz_fail_allocations(step->arg);
    }
    update();
}

/* The first step's `op` is the kind of token, and its `arg` whether there is a control secret. */
void link_end_run(const fuzz_step *first)
{
    sj_voice_link_config config = {.size = sizeof config,
                                   .token_kind = first->op % 2,
                                   .token_port = 7780,
                                   .control_secret = first->arg % 2 ? SECRET : NULL,
                                   .transport = &control.transport,
                                   .token_transport = &tokens.transport,
                                   .allocator = &fuzz_allocator,
                                   .log = fuzz_log,
                                   .wall_clock = fuzz_wall_clock};
    memset(&state, 0, sizeof state);
    sj_signer_init(&state.signer, config.control_secret, true);
    port_open(&control, sent_to_relay);
    port_open(&tokens, sent_to_player);
    CHECK(sj_voice_link_create(&config, &state.link, NULL) == SJ_OK);
    update();
    for (fuzz_step step; fuzz_next(&step);)
        take_step(&step);
    sj_voice_link_destroy(state.link);
}

static void seed_statuses(unsigned op)
{
    static const uint8_t events[] = {SJ_STATUS_SESSION, SJ_STATUS_STARTED, SJ_STATUS_RADIO_KEY,
                                     SJ_STATUS_STOPPED, SJ_STATUS_NEEDS_TOKEN};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        seed_wire(op, 0, (sj_wire){SJ_TAG_STATUS, .value = 1, .status.event = events[i]});
}

void link_end_write_seeds(void)
{
    for (unsigned secret = 0; secret < 2; secret++) {
        seed_begin(secret ? "link-with-secret" : "link");
        SEED(secret, LINK_END + secret, "");
        SEED(ADMIT, 0, "");
        SEED(WELCOME, SJ_WELCOME_OFFER, "\7");
        SEED(WELCOME, SJ_WELCOME_ACCEPTED, "");
        seed_statuses(SIGNED);
        seed_wire(SIGNED, STRANGER, (sj_wire){SJ_TAG_STATUS, .status.event = SJ_STATUS_STARTED});
        seed_wire(RAW, 0, (sj_wire){SJ_TAG_STATUS, .status.event = SJ_STATUS_STARTED});
        for (int hello = 0; hello < 8; hello++)
            SEED(TIME, 160, "");
        SEED(WELCOME, SJ_WELCOME_TAKEN, "");
        SEED(REMOVE, 0, "");
    }
    /* Just after the link has given up its nonce, it is accepted under none. */
    seed_begin("link-accepted-without-a-nonce");
    SEED(0, LINK_END + 1, "");
    SEED(ADMIT, 0, "");
    SEED(WELCOME, SJ_WELCOME_OFFER, "\7");
    SEED(WELCOME, SJ_WELCOME_ACCEPTED, "");
    for (int hello = 0; hello < 7; hello++)
        SEED(TIME, 160, "");
    SEED(WELCOME, SJ_WELCOME_ACCEPTED, "\7");
    seed_begin("link-to-stock-relay");
    SEED(0, LINK_END, "");
    SEED(ADMIT, 0, "");
    SEED(TIME, 200, "");
    seed_statuses(RAW);
}
