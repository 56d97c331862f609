#include "earshot.h"

#include <math.h>
#include <stdio.h>

#include <sanjuro/voice.h>

enum {
    SAMPLES_PER_TICK = 48000 / TICKS_PER_SECOND
};

/* The speaker is in slot 0, and these follow. */
enum listener {
    CLOSE_BY,
    WALLED_OFF,
    FAR_AWAY,
    LISTENERS
};

/* All face east, so the speaker is on the right of the first, and as far from the second. */
static const struct body places[1 + LISTENERS] = {
    {10 * TILE, 6 * TILE, 0},
    {10 * TILE, 2 * TILE, 0},
    {10 * TILE, 10 * TILE, 0},
    {29 * TILE, 6 * TILE, 0},
};

struct ears {
    float left, right; /* Energy so far. */
};

static sj_voice_audio_status status_of(const struct player *player)
{
    sj_voice_audio_status status = {.size = sizeof status};
    sj_voice_audio_read_status(player->voice, &status);
    return status;
}

bool earshot_speak(struct player *player)
{
    float hum[SAMPLES_PER_TICK];
    for (int i = 0; i < SAMPLES_PER_TICK; i++)
        hum[i] = 0.4f * sinf(2 * HALF_TURN * 5 * (float)i / SAMPLES_PER_TICK);
    /* A steady note would be taken for noise. */
    sj_voice_audio_set(player->voice, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    sj_voice_audio_capture(player->voice, hum, SAMPLES_PER_TICK);
    player->talk_key = status_of(player).frames_sent < 25;
    return !player->talk_key;
}

static void listen_with(struct ears *ears, const struct player *player)
{
    float sound[SAMPLES_PER_TICK][2];
    sj_voice_audio_play(player->voice, sound[0], SAMPLES_PER_TICK);
    for (int i = 0; i < SAMPLES_PER_TICK; i++) {
        ears->left += sound[i][0] * sound[i][0];
        ears->right += sound[i][1] * sound[i][1];
    }
}

/* On a clock of its own, so that a busy machine changes nothing. */
static void perform(struct game *stage, struct ears ears[LISTENERS])
{
    uint64_t now = sj_now();
    for (int tick = 0; tick < 5 * TICKS_PER_SECOND; tick++) {
        now += SJ_SECOND / TICKS_PER_SECOND;
        bool ready = true;
        for (int slot = 0; slot <= LISTENERS; slot++) {
            stage->host.world.fighters[slot].body = places[slot];
            ready &= stage->host.world.fighters[slot].playing;
        }
        if (ready && earshot_speak(&stage->me)) return;
        host_tick(&stage->host, now);
        player_tick(&stage->me, now);
        for (int i = 0; i < LISTENERS; i++) {
            player_tick(&stage->bots[i].player, now);
            listen_with(&ears[i], &stage->bots[i].player);
        }
    }
}

static bool judge(const struct game *stage, const struct ears ears[LISTENERS])
{
    float clear = ears[CLOSE_BY].left + ears[CLOSE_BY].right;
    float muffled = ears[WALLED_OFF].left + ears[WALLED_OFF].right;
    unsigned strays = (unsigned)status_of(&stage->bots[FAR_AWAY].player).frames_received;
    printf("energy: %.0f left and %.0f right nearby, %.0f behind a wall; %u frames far away\n",
           (double)ears[CLOSE_BY].left, (double)ears[CLOSE_BY].right, (double)muffled, strays);
    return clear > 100 && ears[CLOSE_BY].right > 2 * ears[CLOSE_BY].left && muffled > 1 &&
           muffled < clear / 4 && strays == 0 && stage->bots[CLOSE_BY].player.talkers == 1;
}

bool earshot_rehearse(void)
{
    static struct game stage;
    struct ears ears[LISTENERS] = {0};
    sj_error error = {"could not stage a match"};
    bool staged = game_host(&stage, NULL, "127.0.0.1:0", LISTENERS, &error) == SJ_OK;
    stage.me.prints_chat = stage.host.prints_talk = false;
    if (staged)
        perform(&stage, ears);
    else
        fprintf(stderr, "%s\n", error.message);
    bool passed = staged && judge(&stage, ears);
    game_close(&stage);
    return passed;
}
