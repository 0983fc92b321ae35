// Sorts the same numbers with quicksort, merge sort and heapsort, then searches among them.
//
// usage: sort [count [seed]]
// train: 100000 4
// time: 700000 11

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

static void insertion_sort(int n, int a[n], int low, int high) {
    for (int i = low + 1; i <= high; i++) {
        int key = a[i], j = i - 1;
        while (j >= low && a[j] > key) {
            a[j + 1] = a[j];
            j--;
        }
        a[j + 1] = key;
    }
}

static void quicksort(int n, int a[n], int low, int high) {
    while (high - low > 16) {
        int pivot = a[low + (high - low) / 2], i = low, j = high;
        while (i <= j) {
            while (a[i] < pivot)
                i++;
            while (a[j] > pivot)
                j--;
            if (i <= j)
                swap(&a[i++], &a[j--]);
        }
        quicksort(n, a, low, j);
        low = i;
    }
    insertion_sort(n, a, low, high);
}

static void merge_sort(int n, int a[n], int spare[n]) {
    for (int width = 1; width < n; width *= 2) {
        for (int low = 0; low < n; low += 2 * width) {
            int middle = low + width < n ? low + width : n;
            int high = middle + width < n ? middle + width : n;
            int i = low, j = middle, k = low;
            while (i < middle && j < high)
                spare[k++] = a[i] <= a[j] ? a[i++] : a[j++];
            while (i < middle)
                spare[k++] = a[i++];
            while (j < high)
                spare[k++] = a[j++];
        }
        for (int i = 0; i < n; i++)
            a[i] = spare[i];
    }
}

static void sift_down(int n, int heap[n], int parent) {
    int value = heap[parent];
    for (int child; (child = 2 * parent + 1) < n; parent = child) {
        if (child + 1 < n && heap[child + 1] > heap[child])
            child++;
        if (heap[child] <= value)
            break;
        heap[parent] = heap[child];
    }
    heap[parent] = value;
}

static void heap_sort(int n, int a[n]) {
    for (int i = n / 2 - 1; i >= 0; i--)
        sift_down(n, a, i);
    for (int end = n - 1; end > 0; end--) {
        swap(&a[0], &a[end]);
        sift_down(end, a, 0);
    }
}

static int search(int n, const int sorted[n], int wanted) {
    int low = 0, high = n;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low < n && sorted[low] == wanted ? low : -1;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 2000;
    unsigned long seed = argc > 2 ? atoi(argv[2]) : 1;
    size_t bytes = n * sizeof(int);
    int *quick = malloc(bytes), *merged = malloc(bytes), *heaped = malloc(bytes);
    int *spare = malloc(bytes);
    for (int i = 0; i < n; i++) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        quick[i] = merged[i] = heaped[i] = (seed >> 33) % (4 * n);
    }
    quicksort(n, quick, 0, n - 1);
    merge_sort(n, merged, spare);
    heap_sort(n, heaped);
    int agree = !memcmp(quick, merged, bytes) && !memcmp(quick, heaped, bytes), found = 0;
    for (long i = 0; i < n; i++)
        found += search(n, quick, i * 7919 % (4 * n)) >= 0;
    printf("the sorts %s; the median is %d\n", agree ? "agree" : "differ", quick[n / 2]);
    printf("%d of %d searches succeed\n", found, n);
    free(quick);
    free(merged);
    free(heaped);
    free(spare);
}
