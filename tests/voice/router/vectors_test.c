/* The golden packets, and who hears whom. */
#include "rig.h"
#include "support/vectors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct field {
    const char *key;
    char form; /* an integer, a float, or hex */
    size_t offset, size;
} field;

/* clang-format off */
#define FIELD(form, key, member) {key, form, offsetof(sj_wire, member), sizeof(((sj_wire *)0)->member)}
#define I(key, member) FIELD('i', key, member)
#define F(key, member) FIELD('f', key, member)
#define H(key, member) FIELD('h', key, member)
#define PLAYER I("player", player)
#define MEMBERSHIP {I("channel", channel), PLAYER, I("arg", value)}

static const struct kind {
    const char *name;
    uint8_t tag;
    field fields[10];
} kinds[] = {
    {"HandshakeReq", 0x01, {I("major", request.major), I("minor", request.minor),
                            H("token", request.token), H("pubkey", request.key)}},
    {"HandshakeAck", 0x02, {PLAYER, H("pubkey", ack.key), I("bitrate", ack.limits.bitrate),
                            I("vad_allowed", ack.limits.detection_allowed),
                            I("default_mode", ack.limits.detection_preferred),
                            I("max_streams", ack.limits.max_streams),
                            F("max_range", ack.limits.max_range)}},
    {"HandshakeNak", 0x03, {I("reason", value)}},
    {"AudioUp", 0x10, {I("seq", audio.sequence), I("flags", audio.flags)}},
    {"ProximityDown", 0x11, {I("speaker", player), I("seq", audio.sequence),
                             I("flags", audio.flags), F("volume", audio.volume),
                             F("pan", audio.pan)}},
    {"BusDown", 0x12, {I("channel", channel), I("filter", value), I("seq", audio.sequence),
                       F("volume", audio.volume)}},
    {"PlayerGone", 0x13, {I("speaker", player)}},
    {"PlayerName", 0x14, {PLAYER, H("name", name)}},
    {"Ping", 0x1a, {PLAYER, I("stamp", stamp)}},
    {"Pong", 0x1b, {PLAYER, I("stamp", stamp)}},
    {"Bye", 0x1f, {PLAYER, I("stamp", stamp)}},
    {"BindToken", 0x80, {PLAYER, H("token", token.secret), I("expires", token.expires),
                         H("ip", token.ip)}},
    {"Config", 0x81, {I("bitrate", config.limits.bitrate),
                      I("vad_allowed", config.limits.detection_allowed),
                      I("default_mode", config.limits.detection_preferred),
                      I("max_streams", config.limits.max_streams),
                      F("whisper", config.whisper), F("normal", config.normal),
                      F("shout", config.limits.max_range), F("falloff", config.falloff),
                      I("occlusion", config.occlusion)}},
    {"PlayerPos", 0x82, {PLAYER, F("x", position.x), F("y", position.y), F("z", position.z),
                         I("interior", position.interior), I("world", position.world),
                         I("vehicle", position.vehicle)}},
    {"PlayerMeta", 0x83, {PLAYER, I("flags", meta.flags), I("preset", meta.preset),
                          F("override", meta.distance)}},
    {"ChanCreate", 0x84, {I("channel", channel), I("filter", value),
                          I("positional", create.positional), I("priority", create.priority)}},
    {"ChanDestroy", 0x85, MEMBERSHIP},
    {"ChanJoin", 0x86, MEMBERSHIP},
    {"ChanLeave", 0x87, MEMBERSHIP},
    {"ChanFilter", 0x88, MEMBERSHIP},
    {"ChanPrio", 0x89, MEMBERSHIP},
    {"Transmit", 0x8a, {PLAYER, I("on", value), I("mask", mask)}},
    {"CtrlPlayerGone", 0x8b, MEMBERSHIP},
    {"MixPolicy", 0x8c, {PLAYER, I("policy", value), F("duck", policy.duck),
                         F("floor", policy.floor)}},
    {"CtrlPlayerName", 0x8d, {PLAYER, H("name", name)}},
    {"PairMute", 0x8e, {I("listener", player), I("target", target), I("on", value)}},
    {"Speakerphone", 0x8f, {PLAYER, I("on", value)}},
    {"Status", 0x90, {I("event", status.event), PLAYER, I("channel", channel), I("flag", value)}},
    {"TokenDelivery", 0x54, {PLAYER, H("token", token.secret)}},
};
/* clang-format on */

static float number(const vector *v, const char *key, float otherwise)
{
    return vector_has(v, key) ? strtof(vector_text(v, key), NULL) : otherwise;
}

static void fill(const vector *v, const field *f, uint8_t *member)
{
    if (f->form == 'h')
        vector_exact_bytes(v, f->key, member, f->size);
    else if (f->form == 'f')
        memcpy(member, &(float){strtof(vector_text(v, f->key), NULL)}, 4);
    else if (f->size == 4)
        memcpy(member, &(uint32_t){(uint32_t)vector_u64(v, f->key)}, 4);
    else if (f->size == 2)
        memcpy(member, &(uint16_t){(uint16_t)vector_u64(v, f->key)}, 2);
    else
        *member = (uint8_t)vector_u64(v, f->key);
}

static void check_packet(const vector *v)
{
    const struct kind *kind = kinds;
    while (!vector_is(v, "kind", kind->name))
        vector_check(v, ++kind < kinds + COUNT_OF(kinds));
    uint8_t bytes[2000] = {0}, written[2000], opus[1500];
    size_t size = vector_bytes(v, "bytes", bytes, sizeof bytes - 8);
    sj_wire want = {.tag = kind->tag, .extended = kind->tag == SJ_TAG_BYE}, got;
    for (const field *f = kind->fields; f->key; f++)
        fill(v, f, (uint8_t *)&want + f->offset);
    if (vector_has(v, "opus")) {
        want.audio.size = (uint16_t)vector_bytes(v, "opus", opus, sizeof opus);
        want.audio.opus = opus;
    }
    vector_check(v, vector_matches(v, "bytes", written, sj_wire_write(&want, written)));

    for (size_t surplus = 0; surplus <= 8; surplus += 8) {
        vector_check(v, sj_wire_read(bytes, size + surplus, &got) && got.tag == want.tag);
        for (const field *f = kind->fields; f->key; f++)
            vector_check(v, !memcmp((char *)&got + f->offset, (char *)&want + f->offset, f->size));
        if (vector_has(v, "opus"))
            vector_check(v, vector_matches(v, "opus", got.audio.opus, got.audio.size));
    }
    while (size-- > 0)
        vector_check(v, sj_wire_read(bytes, size, &got) == (want.tag == SJ_TAG_BYE && size > 0));
}

static uint32_t trait(const vector *v, const char *who, const char *what, uint32_t otherwise)
{
    char key[32];
    snprintf(key, sizeof key, "%s_%s", who, what);
    return vector_has(v, key) ? (uint32_t)vector_u64(v, key) : otherwise;
}

static void enter(rig *r, const vector *v, const char *who, uint32_t player)
{
    float xyz[3];
    char item[32];
    const char *list = vector_text(v, who);
    for (size_t i = 0; i < 3; i++) {
        vector_check(v, vector_split(&list, ',', item, sizeof item));
        xyz[i] = strtof(item, NULL);
    }
    rig_put(r, player,
            (sj_voice_position){0, SJ_VOICE_NO_HEADING, xyz[0], xyz[1], xyz[2], 0,
                                trait(v, who, "interior", 0), trait(v, who, "world", 0),
                                trait(v, who, "vehicle", 0), 0});
    assert_ok(
        sj_voice_scene_set_flags(r->scene, player, trait(v, who, "flags", 4) ^ SJ_META_ALIVE));
}

static void check_proximity(rig *r, const vector *v)
{
    rig_reset(r);
    r->settings.falloff = number(v, "falloff_exp", r->settings.falloff);
    r->settings.vehicle_gain = number(v, "occlusion_atten", r->settings.vehicle_gain);
    r->settings.pan_strength = number(v, "pan_strength", r->settings.pan_strength);
    r->settings.same_vehicle_distance = 0; /* VoiceChat v2 knows of no shared vehicles. */
    rig_option(r, SJ_VOICE_VEHICLES_MUFFLE, number(v, "occlusion", 1) > 0);
    enter(r, v, "speaker", A);
    enter(r, v, "listener", B);
    uint32_t preset = (uint32_t)number(v, "preset", 1);
    assert_ok(sj_voice_scene_set_range(r->scene, A,
                                       preset > 2 ? SJ_VOICE_NORMAL : (sj_voice_range)preset,
                                       number(v, "override", 0)));
    vector_check(v, rig_hears(r, B, A) == vector_is(v, "heard", "1"));
    if (!vector_is(v, "heard", "1")) return;
    sj_wire got = rig_last(r, B, SJ_TAG_NEARBY, A);
    vector_check(v, fabsf(got.audio.volume - number(v, "volume", NAN)) <= 1e-5F);
    vector_check(v, fabsf(got.audio.pan - number(v, "pan", NAN)) <= 1e-5F);
    vector_check(v, got.audio.flags == (vector_is(v, "occluded", "1") ? 6 : 2));
}

typedef struct tally {
    rig *rig;
    unsigned packets, rejects, scenes;
} tally;

static void check(const vector *v, void *context)
{
    static const char *const elsewhere[] = {"stereo",   "kx",     "kx_reject",
                                            "envelope", "replay", "envelope_reject"};
    tally *t = context;
    if (vector_is(v, "type", "packet")) {
        t->packets++;
        check_packet(v);
    } else if (vector_is(v, "type", "packet_reject")) {
        uint8_t bytes[2000];
        size_t size = vector_bytes(v, "bytes", bytes, sizeof bytes);
        t->rejects++;
        vector_check(v, !sj_wire_read(bytes, size, &(sj_wire){0}));
    } else if (vector_is(v, "type", "proximity")) {
        t->scenes++;
        check_proximity(t->rig, v);
    } else {
        for (size_t i = 0; i < COUNT_OF(elsewhere); i++)
            if (vector_is(v, "type", elsewhere[i])) return;
        fail_msg("%s: no test knows the type %s", vector_name(v), vector_text(v, "type"));
    }
}

static void packets_and_proximity_match_the_vectors(void **state)
{
    tally t = {.rig = *state};
    vectors_run("voice.txt", check, &t);
    assert_true(t.packets > 0 && t.rejects > 0 && t.scenes > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {RIG_TEST(packets_and_proximity_match_the_vectors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
