/* The mixer's clock, and the speakers' side of it: keys, feeds and beeps. */
#include "base/clock.h"
#include "voice/router/router.h"

/* After a longer stall, the rest is made up by shedding frames. */
#define MOST_TICKS_AT_ONCE 10
#define IDLE_LIMIT (10 * SJ_SECOND)
#define MOST_BEEPS_DUE 3

void sj_mixer_tune(sj_mixer *mixer, const sj_voice_settings *settings)
{
    mixer->radio =
        sj_band_design(settings->radio_low_hz, settings->radio_high_hz, settings->radio_static);
    mixer->phone = sj_band_design(300, 3400, 0);
}

static sj_seat *first_seat(const sj_voice_router *router, uint32_t player)
{
    return (sj_seat *)router->scene.players[player].memberships;
}

static sj_seat *next_seat(const sj_seat *seat)
{
    return (sj_seat *)seat->member.next_of_player;
}

/* Gives the ear a feed and starts the clock. False if memory runs out. */
static bool wake(sj_voice_router *router, sj_ear *ear)
{
    sj_mixer *mixer = &router->mixer;
    if (!ear->feed) {
        ear->feed = sj_feed_create(&router->scene.allocator);
        if (!ear->feed) return false;
        ear->feed->player = ear->player;
        ear->feed->next = mixer->feeds;
        mixer->feeds = ear->feed;
    }
    ear->feed->used_at = router->scene.now;
    if (!mixer->running) mixer->due_at = 0;
    mixer->running = true;
    return true;
}

static void drop_feed(sj_voice_router *router, sj_feed **link)
{
    sj_feed *feed = *link;
    *link = feed->next;
    router->stations[feed->player].ear->feed = NULL;
    sj_feed_destroy(feed, &router->scene.allocator);
}

void sj_mixer_forget(sj_voice_router *router, sj_ear *ear)
{
    for (sj_seat *seat = first_seat(router, ear->player); seat; seat = next_seat(seat)) {
        seat->open_frames = 0;
        seat->beeps_due = 0;
    }
    sj_feed **link = &router->mixer.feeds;
    while (*link != ear->feed && ear->feed)
        link = &(*link)->next;
    if (ear->feed) drop_feed(router, link);
}

static void set_key(sj_voice_router *router, sj_seat *seat, bool is_member)
{
    const sj_member *member = &seat->member;
    sj_ear *ear = router->stations[member->player].ear;
    bool muted = router->scene.players[member->player].flags & SJ_VOICE_MUTED;
    bool open = is_member && sj_member_is_open(&router->scene, member);
    if (muted && ear && ear->feed) sj_feed_clear(ear->feed);
    seat->open = open;

    bool keyed = open && member->channel->filter == SJ_VOICE_RADIO;
    if (keyed == seat->keyed) return;
    seat->keyed = keyed;
    sj_router_raise(router, keyed ? SJ_VOICE_EVENT_KEY_DOWN : SJ_VOICE_EVENT_KEY_UP, member->player,
                    member->channel->id);
    if (!is_member || !ear || !sj_router_has(router, SJ_VOICE_BEEPS) || !wake(router, ear)) return;
    /* Dropping two keeps presses and releases in turn. */
    seat->beeps_due = seat->beeps_due < MOST_BEEPS_DUE ? seat->beeps_due + 1 : MOST_BEEPS_DUE - 1;
}

void sj_mixer_follow(sj_voice_router *router, const sj_change *change)
{
    if (change->member) {
        set_key(router, (sj_seat *)change->member, change->kind != SJ_CHANGE_LEAVING);
    } else if (change->kind == SJ_CHANGE_CHANNEL) {
        for (sj_member *m = change->channel->members; m; m = m->next_in_channel)
            set_key(router, (sj_seat *)m, true);
    } else if (change->kind == SJ_CHANGE_KEYS || change->kind == SJ_CHANGE_META) {
        for (sj_seat *seat = first_seat(router, change->player); seat; seat = next_seat(seat))
            set_key(router, seat, true);
    }
}

void sj_mixer_take(sj_voice_router *router, sj_ear *ear, const sj_wire *frame)
{
    bool wanted = false;
    for (sj_seat *seat = first_seat(router, ear->player); seat; seat = next_seat(seat)) {
        seat->open_frames = seat->open_frames << 1 | seat->open;
        wanted |= seat->open;
    }
    if (!wanted) return;
    if (!wake(router, ear))
        router->counters[SJ_VOICE_DROP_NO_MEMORY]++;
    else if (!sj_feed_push(ear->feed, frame, ear->ordinal))
        router->counters[SJ_VOICE_DROP_UNMIXED]++;
}

static sj_bus *list_bus(sj_mixer *mixer, const sj_seat *seat)
{
    sj_bus *bus = (sj_bus *)seat->member.channel;
    if (bus->listed_at == mixer->tick) return bus;
    bus->listed_at = mixer->tick;
    bus->voice_count = 0;
    bus->beeper = NULL;
    bus->next = mixer->buses;
    return mixer->buses = bus;
}

static void offer_voice(sj_voice_router *router, sj_seat *seat, sj_feed *feed)
{
    sj_bus *bus = list_bus(&router->mixer, seat);
    if (bus->voice_count == SJ_BUS_VOICES) {
        router->counters[SJ_VOICE_DROP_UNMIXED]++;
        return;
    }
    bus->voices[bus->voice_count++] = seat;
    bus->spoke_at = seat->spoke_at = router->mixer.tick;
    feed->buses++;
}

static void offer_beep(sj_mixer *mixer, sj_seat *seat, const sj_ear *ear)
{
    bool press = seat->keyed == seat->beeps_due % 2;
    /* The release waits for the last words, but not behind another press. */
    if (!press && seat->beeps_due == 1 &&
        (seat->spoke_at == mixer->tick ||
         sj_feed_holds_any(ear->feed, seat->open_frames, ear->ordinal)))
        return;
    sj_bus *bus = list_bus(mixer, seat);
    if (bus->beeper) return;
    bus->beeper = seat;
    bus->beep_is_press = press;
    seat->beeps_due--;
}

/* False if this speaker has nothing now and nothing to come. */
static bool gather(sj_voice_router *router, sj_feed *feed)
{
    const sj_ear *ear = router->stations[feed->player].ear;
    bool has_sound = sj_feed_pull(feed, &router->counters[SJ_VOICE_DROP_UNMIXED]);
    bool busy = !sj_feed_is_idle(feed);
    feed->buses = 0;
    for (sj_seat *seat = first_seat(router, feed->player); seat; seat = next_seat(seat)) {
        if (seat->member.channel->filter == SJ_VOICE_SILENT) {
            seat->beeps_due = 0;
            continue;
        }
        if (has_sound && sj_feed_draws_only_on(feed, seat->open_frames, ear->ordinal))
            offer_voice(router, seat, feed);
        busy |= seat->beeps_due > 0;
        if (seat->beeps_due) offer_beep(&router->mixer, seat, ear);
    }
    return busy;
}

static void tick(sj_voice_router *router)
{
    sj_mixer *mixer = &router->mixer;
    mixer->tick++;
    mixer->running = false;
    mixer->buses = NULL;
    mixer->speakerphones = NULL;
    mixer->blend_count = 0;
    for (sj_feed *feed = mixer->feeds; feed; feed = feed->next)
        mixer->running |= gather(router, feed);
    for (sj_bus *bus = mixer->buses; bus; bus = bus->next)
        sj_bus_play(router, bus);
    for (sj_ear *holder = mixer->speakerphones; holder; holder = holder->speakerphone.next)
        sj_speakerphone_play(router, holder);
}

void sj_mixer_run(sj_voice_router *router)
{
    sj_mixer *mixer = &router->mixer;
    uint64_t now = router->scene.now;
    if (!mixer->running) return;
    if (mixer->due_at == 0) {
        /* The clock stood still, and what had sound when it stopped has none now. */
        mixer->due_at = now;
        mixer->tick += MOST_TICKS_AT_ONCE;
    }
    mixer->due_at = sj_max(mixer->due_at, sj_between(MOST_TICKS_AT_ONCE * SJ_VOICE_FRAME_NS, now));
    for (; mixer->running && mixer->due_at <= now; mixer->due_at += SJ_VOICE_FRAME_NS)
        tick(router);
}

static void drop_mixes(sj_voice_router *router, uint64_t idle_for)
{
    for (sj_mix **link = &router->mixer.mixes; *link;) {
        sj_mix *mix = *link;
        if (router->scene.now - mix->needed_at < idle_for) {
            link = &mix->next;
            continue;
        }
        *link = mix->next;
        sj_mix_destroy(mix, &router->scene.allocator);
    }
}

void sj_mixer_trim(sj_voice_router *router)
{
    for (sj_feed **link = &router->mixer.feeds; *link;) {
        if (router->scene.now - (*link)->used_at >= IDLE_LIMIT)
            drop_feed(router, link);
        else
            link = &(*link)->next;
    }
    drop_mixes(router, IDLE_LIMIT);
}

void sj_mixer_free(sj_voice_router *router)
{
    drop_mixes(router, 0);
}
