// The CPU quota of this process, found as hlox_dialect/cgroups.py finds it.

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"

static long smaller(long a, long b) { return a < b ? a : b; }

static bool lists_cpu(char *names) {
  while (names)
    if (!strcmp(strsep(&names, ","), "cpu")) return true;
  return false;
}

// Leaves alone the numbers that the file does not start with.
static void read_numbers(const char *group, const char *name, long *first, long *second) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", group, name) >= PATH_MAX) return;
  FILE *file = fopen(path, "re");
  if (!file) return;
  (void)!fscanf(file, "%ld %ld", first, second);
  fclose(file);
}

// No quota is spelled `max` or -1.
static long own_quota(const char *group) {
  long quota = 0, period = 0, unused;
  read_numbers(group, "cpu.cfs_quota_us", &quota, &unused);
  read_numbers(group, "cpu.cfs_period_us", &period, &unused);
  read_numbers(group, "cpu.max", &quota, &period);
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : LONG_MAX;
}

// The least quota from a group up to the top of a mount, which shows the groups under `root`.
static long quota_in_mount(const char *root, const char *mount, const char *group) {
  size_t hidden = strcmp(root, "/") ? strlen(root) : 0;
  if (strncmp(group, root, hidden) || (group[hidden] && group[hidden] != '/')) return LONG_MAX;
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s%s", mount, group + hidden) >= PATH_MAX) return LONG_MAX;
  long quota = own_quota(path);
  for (char *slash; (slash = strrchr(path + strlen(mount), '/'));) {
    *slash = 0;
    quota = smaller(quota, own_quota(path));
  }
  return quota;
}

// In mountinfo, a space in a path is \040.
static char *unescaped(char *path) {
  for (char *at = path; (at = strchr(at, '\\')) && strlen(at) > 3; at++) {
    *at = (at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0');
    memmove(at + 1, at + 4, strlen(at + 4) + 1);
  }
  return path;
}

// A line of mountinfo is: ID PARENT DEVICE ROOT MOUNT ... - TYPE SOURCE OPTIONS
static long quota_of_group(const char *group, bool is_version_2) {
  long quota = LONG_MAX;
  FILE *file = fopen("/proc/self/mountinfo", "re");
  if (!file) return quota;
  char *line = NULL;
  for (size_t room = 0; getdelim(&line, &room, '\n', file) > 0;) {
    char *type = strstr(line, is_version_2 ? " - cgroup2 " : " - cgroup ");
    line[strcspn(line, "\n")] = 0;
    if (!type || !(is_version_2 || lists_cpu(strrchr(type, ' ') + 1))) continue;
    char *rest = line, *fields[5];
    for (int n = 0; n < 5; n++) fields[n] = strsep(&rest, " ");
    if (!rest) continue;
    quota = smaller(quota, quota_in_mount(unescaped(fields[3]), unescaped(fields[4]), group));
  }
  free(line);
  fclose(file);
  return quota;
}

// Each line is NUMBER:CONTROLLERS:GROUP, and that of version 2 lists no controllers.
long hlox_cpu_quota(void) {
  long quota = LONG_MAX;
  FILE *file = fopen("/proc/self/cgroup", "re");
  if (!file) return quota;
  char *line = NULL;
  for (size_t room = 0; getdelim(&line, &room, '\n', file) > 0;) {
    line[strcspn(line, "\n")] = 0;
    char *group = line;
    strsep(&group, ":");
    char *controllers = strsep(&group, ":");
    if (!group) continue;
    bool is_version_2 = !*controllers;
    if (is_version_2 || lists_cpu(controllers))
      quota = smaller(quota, quota_of_group(group, is_version_2));
  }
  free(line);
  fclose(file);
  return quota;
}
