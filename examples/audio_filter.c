// Processes 16-bit sound in fixed point: a low-pass filter, an echo, and a search for the pitch.
//
// usage: audio_filter [samples [period]]
// train: 200000 90
// time: 4500000 147

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { TAPS = 48, WINDOW = 1024, MIN_LAG = 40, MAX_LAG = 240 };

static int16_t saturate(int value) {
    if (value > INT16_MAX)
        return INT16_MAX;
    if (value < INT16_MIN)
        return INT16_MIN;
    return value;
}

static void synthesize(int n, int16_t sound[n], int period) {
    uint32_t noise = 1;
    for (int i = 0; i < n; i++) {
        noise = noise * 1664525 + 1013904223;
        sound[i] = i % period * 24000 / period - 12000 + (int)(noise >> 20) - 2048;
    }
}

static void low_pass(int n, int16_t out[n], const int16_t in[n], const int16_t taps[TAPS]) {
    for (int i = 0; i + TAPS <= n; i++) {
        int sum = 0;
        for (int k = 0; k < TAPS; k++)
            sum += in[i + k] * taps[k];
        out[i] = saturate(sum >> 15);
    }
}

static void add_echo(int n, int16_t out[n], const int16_t in[n], int delay, int gain) {
    for (int i = 0; i < n; i++)
        out[i] = i < delay ? in[i] : saturate(2 * in[i] + in[i - delay] * gain / 256);
}

// The lag at which the sound differs least from itself.
static int find_period(const int16_t sound[WINDOW + MAX_LAG]) {
    int best = 0, least = INT32_MAX;
    for (int lag = MIN_LAG; lag < MAX_LAG; lag++) {
        int difference = 0;
        for (int i = 0; i < WINDOW; i++)
            difference += abs(sound[i] - sound[i + lag]);
        if (difference < least)
            best = lag, least = difference;
    }
    return best;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 6000, period = argc > 2 ? atoi(argv[2]) : 130;
    int16_t *raw = malloc(n * sizeof *raw), *smooth = calloc(n, sizeof *smooth), taps[TAPS];
    for (int k = 0; k < TAPS; k++)
        taps[k] = (k < TAPS / 2 ? k + 1 : TAPS - k) * 32768 / (TAPS / 2 * (TAPS / 2 + 1));
    synthesize(n, raw, period);
    low_pass(n, smooth, raw, taps);
    add_echo(n, raw, smooth, 2000, 180);

    int windows = 0, agreeing = 0, peak = 0;
    for (int start = 0; start + WINDOW + MAX_LAG + TAPS <= n; start += 4 * WINDOW, windows++)
        agreeing += find_period(raw + start) % period == 0;
    int64_t energy = 0;
    for (int i = 0; i < n; i++) {
        energy += raw[i] * raw[i];
        if (abs(raw[i]) > peak)
            peak = abs(raw[i]);
    }
    printf("peak %d, mean square %ld\n", peak, (long)(energy / n));
    printf("the period is found in %d of %d windows\n", agreeing, windows);
    free(raw);
    free(smooth);
}
