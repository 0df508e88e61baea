#include "launcher/tools.h"

#include <string.h>

static const Tool tools[] = {
    {"java", NULL, TOOL_ARGUMENT_FILES | TOOL_WILDCARDS, {0}},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main", TOOL_WILDCARDS | TOOL_ALL_MODULES, {0}},
    {"jar", "jdk.jartool/sun.tools.jar.Main", 0, {0}},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main", 0, {0}},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", TOOL_WILDCARDS | TOOL_ALL_MODULES, {0}},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main", TOOL_WILDCARDS, {0}},
    {"jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd", 0, {0}},
    {"jconsole",
     "jdk.jconsole/sun.tools.jconsole.JConsole",
     TOOL_ALL_MODULES,
     {"-J--add-opens=java.base/java.io=jdk.jconsole", "-J-Djconsole.showOutputViewer",
      "-J-Djdk.attach.allowAttachSelf=true"}},
    {"jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY", 0, {0}},
    {"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", TOOL_WILDCARDS, {0}},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", TOOL_WILDCARDS, {0}},
    {"jfr", "jdk.jfr/jdk.jfr.internal.tool.Main", TOOL_WILDCARDS, {0}},
    {"jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher", 0, {0}},
    {"jimage", "jdk.jlink/jdk.tools.jimage.Main", TOOL_ARGUMENT_FILES, {0}},
    {"jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo", 0, {0}},
    {"jlink", "jdk.jlink/jdk.tools.jlink.internal.Main", TOOL_ARGUMENT_FILES | TOOL_WILDCARDS | TOOL_ALL_MODULES, {0}},
    {"jmap", "jdk.jcmd/sun.tools.jmap.JMap", 0, {0}},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main", TOOL_ARGUMENT_FILES | TOOL_WILDCARDS, {0}},
    {"jpackage", "jdk.jpackage/jdk.jpackage.main.Main", 0, {0}},
    {"jps", "jdk.jcmd/sun.tools.jps.Jps", 0, {0}},
    {"jrunscript", "java.scripting/com.sun.tools.script.shell.Main", TOOL_ALL_MODULES, {0}},
    {"jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", TOOL_WILDCARDS, {0}},
    {"jstack", "jdk.jcmd/sun.tools.jstack.JStack", 0, {0}},
    {"jstat", "jdk.jcmd/sun.tools.jstat.Jstat", 0, {0}},
    {"jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd", 0, {0}},
    {"keytool", "java.base/sun.security.tools.keytool.Main", 0, {0}},
    {"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl", 0, {0}},
    {"serialver", "jdk.compiler/sun.tools.serialver.SerialVer", TOOL_WILDCARDS, {0}},
};

const Tool *tool_find(const char *name) {
    for (size_t i = 0; i < sizeof tools / sizeof tools[0]; i++) {
        if (strcmp(tools[i].name, name) == 0) {
            return &tools[i];
        }
    }
    return NULL;
}
