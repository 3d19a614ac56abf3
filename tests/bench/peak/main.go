// Command peak runs a program and appends its peak memory, in KiB, to the file that PEAK_LOG names.
// That is the most that any one process below it had resident.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); command.ProcessState == nil {
		log.Fatal(err)
	}
	file, err := os.OpenFile(os.Getenv("PEAK_LOG"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	fmt.Fprintln(file, usage.Maxrss)
	os.Exit(command.ProcessState.ExitCode())
}
