// Keeps the home's links in step with the JDK, which home/jdk leads to.
#ifndef CORTADO_LAUNCHER_HOME_H
#define CORTADO_LAUNCHER_HOME_H

// Links the files that an update or another package has added to the JDK's lib/ since the home was made.
// Does nothing if the home cannot be written. `executable` is the real path of a launcher.
void home_refresh(const char *executable);

#endif
