#include "rig.h"

#include "base/random.h"
#include "support/node.h"
#include "voice/client/voice_client.h"
#include "voice/relay/relay.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

struct rig rig;

struct letter {
    struct letter *next;
    sj_address from;
    blob packet;
};

static sj_result carry(void *context, const sj_datagram *datagram, uint64_t now)
{
    const post *from = context;
    if (from->send_error != SJ_OK) return from->send_error;
    struct letter letter = {NULL, from->address, joined(NOTHING, datagram->data, datagram->size)};
    (void)now;
    if (rig.meddle) rig.meddle(from, &letter.packet);
    bool lost = from != rig.game && from != rig.control &&
                sj_random_up_to(&rig.seed, 99) < rig.loss_percent;
    if (lost || (datagram->size && !letter.packet.size)) return SJ_OK;
    for (post *to = rig.posts; to < rig.posts + rig.post_count; to++) {
        if (!sj_address_equal(&to->address, &datagram->remote)) continue;
        struct letter **last = &to->first;
        while (*last)
            last = &(*last)->next;
        *last = memcpy(must_allocate(sizeof letter), &letter, sizeof letter);
    }
    return SJ_OK;
}

static sj_result collect(void *context, sj_datagram *datagram, uint64_t now)
{
    post *at = context;
    struct letter *letter = at->first;
    (void)now;
    if (at->junk) {
        at->junk--;
        memset(datagram->data, 0xee, datagram->size);
        datagram->remote = address_of("203.0.113.9:9");
        return SJ_OK;
    }
    if (!letter) return SJ_ERR_EMPTY;
    if (letter->packet.size < datagram->size) datagram->size = letter->packet.size;
    memcpy(datagram->data, letter->packet.data, datagram->size);
    datagram->remote = letter->from;
    at->first = letter->next;
    free(letter);
    return SJ_OK;
}

post *post_open(const char *address)
{
    assert_true(rig.post_count < COUNT_OF(rig.posts));
    post *made = &rig.posts[rig.post_count++];
    *made = (post){.address = address_of(address),
                   .transport = {sizeof(sj_transport), made, carry, collect},
                   .udp.socket = SJ_NO_SOCKET};
    if (!rig.sockets) return made;
    sj_udp_options options = {.buffer_bytes = 1 << 16};
    assert_int_equal(sj_udp_open(&made->udp, &made->address, &options, NULL), SJ_OK);
    made->address = made->udp.address;
    made->transport = sj_udp_transport(&made->udp);
    return made;
}

void post_send(post *from, sj_address to, blob packet)
{
    sj_datagram datagram = {.data = packet.data, .size = packet.size, .remote = to};
    assert_int_equal(from->transport.send(from->transport.context, &datagram, rig.now), SJ_OK);
}

blob post_take(post *at)
{
    blob packet = {0};
    sj_datagram datagram = {.data = packet.data, .size = sizeof packet.data};
    if (rig.sockets) sj_udp_wait(&at->udp, RIG_PATIENCE);
    if (at->transport.receive(at->transport.context, &datagram, rig.now) != SJ_OK) return NOTHING;
    at->last_sender = datagram.remote;
    return cut(packet, datagram.size);
}

static uint64_t wall_clock(void *context)
{
    (void)context;
    return rig.unix_offset + rig.now / SJ_SECOND;
}

uint32_t rig_unix_time(void)
{
    return (uint32_t)wall_clock(NULL);
}

static void note(void *context, sj_log_level level, const char *line)
{
    (void)context;
    journal_add_line(&rig.journal, level, line);
}

static void update_relay(void)
{
    if (rig.relay) assert_int_equal(sj_voice_relay_update(rig.relay, rig.now), SJ_OK);
}

void rig_restart_relay(void)
{
    sj_error error;
    sj_voice_relay_destroy(rig.relay);
    if (sj_voice_relay_create(&rig.config, &rig.relay, &error) != SJ_OK)
        fail_msg("%s", error.message);
    rig.audio_address = *sj_voice_relay_audio_address(rig.relay);
    rig.control_address = *sj_voice_relay_control_address(rig.relay);
    update_relay();
}

static void open_either(sj_voice_relay_config config, bool sockets)
{
    rig_close(NULL);
    assert_true(sodium_init() >= 0);
    heap_init(&rig.heap);
    rig.sockets = sockets;
    rig.now = 1000 * SJ_SECOND;
    rig.unix_offset = 1800000000;
    config.size = sizeof config;
    config.allocator = &rig.heap.allocator;
    config.log = note;
    config.wall_clock = wall_clock;
    config.control_address = sockets ? "127.0.0.1" : "127.0.0.1:7778";
    if (!config.audio_address) config.audio_address = sockets ? "127.0.0.1" : "192.0.2.1:7779";
    if (!sockets) {
        rig.audio = post_open(config.audio_address);
        rig.control = post_open(config.control_address);
        config.audio_transport = &rig.audio->transport;
        config.control_transport = &rig.control->transport;
    }
    rig.game = post_open(sockets ? "127.0.0.1" : "127.0.0.1:5000");
    rig.config = config;
    rig_restart_relay();
}

void rig_open(sj_voice_relay_config config)
{
    open_either(config, false);
}

void rig_open_sockets(sj_voice_relay_config config)
{
    open_either(config, true);
}

int rig_close(void **state)
{
    (void)state;
    rig.meddle = NULL;
    for (size_t i = 0; i < rig.player_count; i++) {
        sj_voice_client_destroy(rig.players[i].client);
        sj_voice_audio_destroy(rig.players[i].audio);
    }
    sj_voice_relay_destroy(rig.relay);
    for (post *at = rig.posts; at < rig.posts + rig.post_count; at++) {
        sj_udp_close(&at->udp);
        while (at->first)
            post_take(at);
    }
    journal_clear(&rig.journal);
    size_t leaked = rig.heap.live_bytes;
    memset(&rig, 0, sizeof rig);
    assert_int_equal(leaked, 0);
    return 0;
}

blob ask(post *from, blob packet)
{
    uint64_t sent = counted(COUNTER_DATAGRAMS_SENT);
    post_send(from, rig.audio_address, packet);
    if (rig.sockets) sj_udp_wait(&rig.relay->audio.udp, RIG_PATIENCE);
    update_relay();
    return counted(COUNTER_DATAGRAMS_SENT) == sent ? NOTHING : post_take(from);
}

void order(blob packet)
{
    post_send(rig.game, rig.control_address, packet);
    if (rig.sockets) sj_udp_wait(&rig.relay->control.udp, RIG_PATIENCE);
    update_relay();
}

const char *statuses(void)
{
    static char story[1024];
    size_t at = 0;
    story[0] = '\0';
    for (blob got; (got = post_take(rig.game)).size;) {
        assert_true(got.size == 7 && got.data[0] == 0x90 && at < sizeof story - 32);
        at += (size_t)snprintf(story + at, 32, "%d:%d:%x:%d ", got.data[1],
                               (int)number_at(&got, 2, 2), (unsigned)number_at(&got, 4, 2),
                               got.data[6]);
    }
    return story;
}

actor *stock_player(int id, const char *address)
{
    char own[32];
    assert_true(rig.player_count < COUNT_OF(rig.players));
    snprintf(own, sizeof own, "198.51.100.%d:4000", (int)rig.player_count + 1);
    actor *p = &rig.players[rig.player_count++];
    *p = (actor){.id = id, .post = post_open(address ? address : rig.sockets ? "127.0.0.1" : own)};
    return p;
}

actor *sanjuro_player(int id, sj_voice_client_config config)
{
    char relay[SJ_ADDRESS_TEXT_SIZE];
    actor *p = stock_player(id, NULL);
    assert_int_equal(sj_voice_audio_create(NULL, &p->audio, NULL), SJ_OK);
    config.size = sizeof config;
    config.relay_address = sj_address_format(&rig.audio_address, relay);
    config.audio = p->audio;
    config.transport = rig.sockets ? NULL : &p->post->transport;
    config.allocator = &rig.heap.allocator;
    config.log = note;
    assert_int_equal(sj_voice_client_create(&config, &p->client, NULL), SJ_OK);
    return p;
}

sj_voice_client_status status_of(const actor *p)
{
    sj_voice_client_status status = {.size = sizeof status};
    assert_int_equal(sj_voice_client_read_status(p->client, &status), SJ_OK);
    return status;
}

void send_to_token_port(actor *p, blob packet)
{
    post sender;
    sj_address address = address_of("127.0.0.1");
    sj_udp_options options = {.buffer_bytes = 1 << 16};
    assert_int_equal(sj_udp_open(&sender.udp, &address, &options, NULL), SJ_OK);
    sender.transport = sj_udp_transport(&sender.udp);
    address.port = (uint16_t)status_of(p).token_port;
    post_send(&sender, address, packet);
    sj_udp_wait(&p->client->token_port.udp, RIG_PATIENCE);
    sj_udp_close(&sender.udp);
    assert_int_equal(sj_voice_client_update(p->client, rig.now), SJ_OK);
}

blob new_binding(actor *p)
{
    randombytes_buf(p->token, sizeof p->token);
    blob packet =
        joined(pack("bhkw", 0x80, p->id, p->token, rig_unix_time() + 30), p->post->address.host, 4);
    return p->token_kind ? joined(packet, "\x01", 1) : packet;
}

void admit(actor *p)
{
    order(new_binding(p));
    p->has_token = true;
    sj_voice_token token = {.kind = p->token_kind};
    memcpy(token.secret, p->token, sizeof token.secret);
    if (p->client) assert_int_equal(sj_voice_client_add_token(p->client, &token), SJ_OK);
}

void place(int id, double x)
{
    order(POSITION(id, x));
}

blob knock(actor *p)
{
    blob answer = ask(p->post, stock_request(&p->end, p->token));
    stock_take_ack(&p->end, answer);
    return answer;
}

blob tell(actor *p, blob plain)
{
    return stock_open(&p->end, ask(p->post, stock_seal(&p->end, plain)));
}

bool is_answered(actor *p)
{
    while (p->post->first)
        hear(p);
    blob answer = tell(p, PING);
    if (answer.size) assert_bytes(answer, PONG);
    return answer.size != 0;
}

actor *seat(int id, const char *address)
{
    actor *p = stock_player(id, address);
    admit(p);
    assert_int_equal(knock(p).size, 44);
    assert_true(is_answered(p));
    place(id, 0);
    return p;
}

blob hear(actor *p)
{
    blob envelope = post_take(p->post), plain = stock_open(&p->end, envelope);
    assert_int_equal(envelope.size != 0, plain.size != 0);
    return plain;
}

void speak(actor *p)
{
    post_send(p->post, rig.audio_address, stock_seal(&p->end, FRAME((int)p->end.sent)));
    if (rig.sockets) sj_udp_wait(&rig.relay->audio.udp, RIG_PATIENCE);
    update_relay();
}

/* It uses a new token only once its session has been silent for 8 seconds. */
static void run_stock_client(actor *p)
{
    for (blob got; (got = post_take(p->post)).size; p->heard_at = rig.now) {
        blob plain = p->connected ? stock_open(&p->end, got) : NOTHING;
        if (plain.size && plain.data[0] == 0x11) {
            p->frames_heard++;
            p->last_speaker = (int)number_at(&plain, 1, 2);
        }
        if (!p->connected && stock_take_ack(&p->end, got)) {
            p->connected = true;
            p->due_at = 0;
        }
    }
    if (rig.now - p->heard_at >= 8 * SJ_SECOND) p->connected = false;
    if (rig.now < p->due_at || !p->has_token) return;
    p->due_at = rig.now + (p->connected ? 3000 : 2250) * SJ_MILLISECOND;
    post_send(p->post, rig.audio_address,
              p->connected ? stock_seal(&p->end, PING) : stock_request(&p->end, p->token));
}

static void run_plugin(void)
{
    for (blob got; (got = post_take(rig.game)).size;)
        for (actor *p = rig.players; p < rig.players + rig.player_count; p++)
            if (p->in_game && got.data[1] == 3 && (int)number_at(&got, 2, 2) == p->id) admit(p);
    if (rig.now / SJ_MILLISECOND % 200 >= RIG_STEP_MS) return;
    for (size_t i = 0; i < rig.player_count; i++)
        if (rig.players[i].in_game) place(rig.players[i].id, 0);
}

void rig_run(unsigned milliseconds)
{
    for (unsigned gone = 0; gone < milliseconds; gone += RIG_STEP_MS) {
        rig.now += RIG_STEP_MS * SJ_MILLISECOND;
        update_relay();
        if (rig.plugin_runs) run_plugin();
        for (actor *p = rig.players; p < rig.players + rig.player_count; p++) {
            if (p->client) assert_int_equal(sj_voice_client_update(p->client, rig.now), SJ_OK);
            if (p->automatic) run_stock_client(p);
        }
    }
}

bool rig_counts_within(sj_voice_counter counter, uint64_t total, unsigned milliseconds)
{
    for (unsigned gone = 0; gone < milliseconds; gone += RIG_STEP_MS) {
        sj_voice_relay_wait(rig.relay, SJ_MILLISECOND);
        rig_run(RIG_STEP_MS);
        if (sj_voice_relay_counter(rig.relay, counter) >= total) return true;
    }
    return false;
}
