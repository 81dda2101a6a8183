package exitcode

// Windows writes a dump only where an administrator has asked for it, which a process cannot overrule.
func forbidCoreFiles() {}

// The console sends Ctrl-C to every process that is attached to it.
func killChildren() {}
