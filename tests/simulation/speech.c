/* Voice on the game's connections, against a model of who is near whom. */
#include "simulation.h"

#include "base/bytes.h"

#include <string.h>

#define RANGE 18
/* At the edge of the range a voice is too faint to be sent. */
#define CLEAR_RANGE 15
#define RADIO_CHANNEL 7

sj_wire canned_frame(uint8_t opus[CANNED_SIZE], uint16_t sequence, uint32_t label)
{
    /* 20 ms of narrow-band speech, as which any bytes decode. A router forwards them untouched. */
    memset(opus, 0xb5, CANNED_SIZE);
    opus[0] = 0x08;
    sj_store32(opus + CANNED_SIZE - 4, label);
    return (sj_wire){.tag = SJ_TAG_AUDIO_UP,
                     .audio = {.sequence = sequence, .size = CANNED_SIZE, .opus = opus}};
}

uint32_t canned_label(const sj_wire *sound)
{
    return sound->audio.size == CANNED_SIZE ? sj_load32(sound->audio.opus + CANNED_SIZE - 4)
                                            : UINT32_MAX;
}

static bool has_radio(uint32_t index)
{
    return sim.radio && index % 3 != 0;
}

static bool tune(sj_voice_scene *scene, uint32_t slot, bool transmits)
{
    return succeeded(sj_voice_scene_set_channel(scene, RADIO_CHANNEL, SJ_VOICE_RADIO, 1)) &&
           succeeded(sj_voice_scene_join(scene, slot, RADIO_CHANNEL)) &&
           succeeded(sj_voice_scene_transmit(scene, slot, RADIO_CHANNEL, transmits));
}

void speech_stage(machine *m)
{
    sj_voice_scene *scene = sj_voice_router_scene(m->router);
    for (uint32_t slot = 0; slot < m->slots; slot++) {
        seat *s = &m->seats[slot];
        const spot *now = &sim.players[s->player].spot;
        if (!s->end.up) continue;
        if (has_radio(s->player) && !s->tuned) s->tuned = tune(scene, slot, s->player < 5);
        if (s->placed && memcmp(&s->spot, now, sizeof *now) == 0) continue;
        sj_voice_position position = {
            .size = sizeof position, .x = (float)now->x, .y = (float)now->y, .world = now->world};
        if (!succeeded(sj_voice_scene_set_position(scene, slot, &position))) continue;
        s->placed = true;
        s->spot = *now;
    }
}

static bool is_within(const seat *a, const seat *b, int32_t range)
{
    int32_t dx = a->spot.x - b->spot.x, dy = a->spot.y - b->spot.y;
    return a != b && a->placed && b->placed && b->end.up && a->spot.world == b->spot.world &&
           dx * dx + dy * dy < range * range;
}

static frame *frame_of(const sj_wire *sound)
{
    uint32_t label = canned_label(sound);
    return require(CHECK_INTACT, label < sim.frame_count, "frame, and how many there are", label,
                   sim.frame_count)
               ? &sim.frames[label]
               : NULL;
}

static bool parse(const sj_voice_packet *sound, sj_wire *wire)
{
    return require(CHECK_INTACT, sj_wire_read(sound->data, sound->size, wire),
                   "tag and size of a voice packet", sound->data[0], sound->size);
}

void speech_route(machine *m, const sj_event *event)
{
    sj_wire wire;
    frame *f = parse(event->message, &wire) ? frame_of(&wire) : NULL;
    if (!f) return;
    f->routed = true;
    const seat *speaker = &m->seats[event->peer.slot];
    for (const seat *s = m->seats; s < m->seats + m->slots; s++) {
        f->may_hear |= (uint32_t)is_within(speaker, s, RANGE) << s->player;
        f->must_hear |= (uint32_t)is_within(speaker, s, CLEAR_RANGE) << s->player;
    }
}

void speech_say(player *p)
{
    if (!p->end.up || sim.frame_count == MOST_FRAMES) return;
    uint8_t opus[CANNED_SIZE];
    p->last_frame = sim.frame_count++;
    sj_wire wire = canned_frame(opus, p->sequence++, p->last_frame);
    sj_voice_packet sound;
    sound.size = (uint32_t)sj_wire_write(&wire, sound.data);
    sj_result result = sj_client_send(p->client, VOICE, SOUND, &sound);
    if (result != SJ_ERR_FULL && result != SJ_ERR_GONE) succeeded(result);
}

void speech_hear(const player *p, const sj_voice_packet *sound)
{
    uint32_t index = (uint32_t)(p - sim.players);
    sj_wire wire;
    if (!parse(sound, &wire)) return;
    if (wire.tag == SJ_TAG_BUS)
        require(CHECK_RADIO, has_radio(index) && wire.channel == RADIO_CHANNEL,
                "player and channel", index, wire.channel);
    frame *f = wire.tag == SJ_TAG_NEARBY ? frame_of(&wire) : NULL;
    if (!f) return;
    require(CHECK_RANGE, f->may_hear >> index & 1, "player and frame", index, canned_label(&wire));
    f->heard |= UINT32_C(1) << index;
}

bool speech_was_heard(const player *p)
{
    const frame *f = &sim.frames[p->last_frame];
    return f->routed && (f->must_hear & ~f->heard) == 0;
}
