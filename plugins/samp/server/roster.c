#include "roster.h"

#include <stdio.h>
#include <string.h>

#include "voice/scene/scene.h"

static void clear(struct roster *roster, uint32_t player, enum presence presence)
{
    sj_voice_scene_remove_player(sj_voice_link_scene(roster->link), player);
    roster->entries[player] = (struct roster_entry){.presence = presence};
}

void roster_connect(struct roster *roster, uint32_t player, const sj_address *host)
{
    struct roster_entry *entry = &roster->entries[player];
    if (entry->presence == LEAVING) clear(roster, player, ABSENT);
    entry->presence = PRESENT;
    entry->vacant = false;
    sj_voice_link_admit(roster->link, player, host);
}

void roster_disconnect(struct roster *roster, uint32_t player)
{
    struct roster_entry *entry = &roster->entries[player];
    sj_voice_scene *scene = sj_voice_link_scene(roster->link);
    struct roster_entry before = *entry;
    char name[SJ_VOICE_NAME_SIZE];
    memcpy(name, scene->players[player].name, sizeof name);
    /* With no hooks to say when the player leaves, a bar would fall on the id's next holder. */
    clear(roster, player, entry->presence == LEAVING ? LEAVING : before.arrived ? BARRED : ABSENT);
    entry->arrived = before.arrived;
    memcpy(entry->name, before.name, sizeof entry->name);
    /* The include will not give it again if voice is given back. */
    if (entry->presence == BARRED) sj_voice_scene_set_name(scene, player, name);
}

void roster_move(struct roster *roster, uint32_t player, const sj_address *host)
{
    struct roster_entry *entry = &roster->entries[player];
    if (entry->presence == PRESENT) sj_voice_link_admit(roster->link, player, host);
}

sj_result roster_place(struct roster *roster, uint32_t player, sj_voice_position position)
{
    struct roster_entry *entry = &roster->entries[player];
    entry->scripted = true;
    entry->scripted_heading = !(position.flags & SJ_VOICE_NO_HEADING);
    if (!entry->scripted_heading && entry->has_heading) {
        position.flags = 0;
        position.heading = entry->heading;
    }
    return sj_voice_scene_set_position(sj_voice_link_scene(roster->link), player, &position);
}

bool roster_arrive(struct roster *roster, uint32_t player, const char *name)
{
    struct roster_entry *entry = &roster->entries[player];
    if (entry->presence == LEAVING ||
        (entry->doubtful && strncmp(entry->name, name, sizeof entry->name - 1) != 0))
        clear(roster, player, ABSENT);
    bool first = !entry->arrived;
    entry->arrived = true;
    entry->vacant = entry->doubtful = false;
    snprintf(entry->name, sizeof entry->name, "%.*s", SJ_VOICE_NAME_SIZE - 1, name);
    return first;
}

void roster_auto_connect(struct roster *roster, uint32_t player, const sj_address *host)
{
    if (roster->entries[player].presence == ABSENT) roster_connect(roster, player, host);
}

void roster_auto_disconnect(struct roster *roster, uint32_t player)
{
    roster->entries[player].presence = LEAVING;
}

sj_result roster_auto_place(struct roster *roster, uint32_t player,
                            const sj_voice_position *position)
{
    struct roster_entry *entry = &roster->entries[player];
    sj_voice_scene *scene = sj_voice_link_scene(roster->link);
    if (entry->presence != PRESENT) return SJ_OK;
    entry->has_heading = true;
    entry->heading = position->heading;
    if (!entry->scripted && !roster->positions_are_manual)
        return sj_voice_scene_set_position(scene, player, position);
    sj_voice_position turned = scene->players[player].position;
    if (!turned.size || entry->scripted_heading) return SJ_OK;
    turned.flags = 0;
    turned.heading = position->heading;
    return sj_voice_scene_set_position(scene, player, &turned);
}

void roster_lose_track(struct roster *roster)
{
    roster_settle(roster);
    for (uint32_t player = 0; player < SJ_VOICE_RELAY_PLAYERS; player++) {
        roster->entries[player].vacant = false;
        roster->entries[player].doubtful = roster->entries[player].arrived;
    }
}

void roster_settle(struct roster *roster)
{
    const sj_voice_scene *scene = sj_voice_link_scene(roster->link);
    for (uint32_t player = 0; player < SJ_VOICE_RELAY_PLAYERS; player++) {
        struct roster_entry *entry = &roster->entries[player];
        /* A late timer may name one who has left, and that must not pass to the next holder. */
        if (entry->presence != LEAVING && !(entry->vacant && scene->players[player].stamp))
            continue;
        if (scene->players[player].stamp) clear(roster, player, ABSENT);
        *entry = (struct roster_entry){.vacant = true};
    }
}
