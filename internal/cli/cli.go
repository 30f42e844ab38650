// Package cli is Tailrace's command line. Client commands reach the server only through its JSON API.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"tailrace/internal/app"
)

// Exit codes. A verify that could not compare exits like a misuse, since 1 means that the sides differ.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitUncompared = 2
)

type commands struct {
	Demo   app.Demo   `cmd:"" group:"Run" help:"Replicate a sample shop under live writes."`
	Serve  app.Serve  `cmd:"" group:"Run" help:"Run the dashboard, the API and the workers."`
	Worker app.Worker `cmd:"" group:"Run" help:"Run workers only."`

	ResetPassword app.ResetPassword `cmd:"" group:"Run" help:"On the server, print a one-time link that sets a person's password."`

	Apply    applyCommand    `cmd:"" group:"Documents" help:"Create or update connections and jobs."`
	Validate validateCommand `cmd:"" group:"Documents" help:"Check documents without a server."`
	Get      getCommand      `cmd:"" group:"Documents" help:"List or print connections and jobs."`
	Delete   deleteCommand   `cmd:"" group:"Documents" help:"Delete a connection or a job."`

	Connection connectionCommand `cmd:"" group:"Documents" help:"Test a connection, or rotate its password."`

	Status      statusCommand      `cmd:"" group:"Jobs" help:"Show a job's state, lag, slot and tables."`
	Events      eventsCommand      `cmd:"" group:"Jobs" help:"Show what has happened to a job, oldest first."`
	Wait        waitCommand        `cmd:"" group:"Jobs" help:"Wait until the target holds all that the source holds now."`
	Verify      verifyCommand      `cmd:"" group:"Jobs" help:"Compare source and target."`
	Pause       pauseCommand       `cmd:"" group:"Jobs" help:"Stop a job. The source keeps WAL for it."`
	Resume      resumeCommand      `cmd:"" group:"Jobs" help:"Start a paused or stopped job."`
	Resync      resyncCommand      `cmd:"" group:"Jobs" help:"Copy one table, or all, again."`
	ReleaseSlot releaseSlotCommand `cmd:"" group:"Jobs" help:"Pause a job and free the source's WAL."`

	Token   tokenCommand   `cmd:"" group:"Other" help:"Manage API tokens."`
	Version versionCommand `cmd:"" group:"Other" help:"Print the version."`
}

// exitError ends a command with a particular code. Without a cause, the command has already said why.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

func (e exitError) Unwrap() error { return e.cause }

// Main runs the command in args, which leave out the program's name, and returns the exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return run(ctx, args, os.Stdin, stdout, stderr)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	out, diagnostics, helped := &printer{to: stdout}, &printer{to: stderr}, false
	parsed, err := kong.Must(&commands{},
		kong.Name("tailrace"),
		kong.Description("Tailrace keeps PostgreSQL tables flowing into other databases."),
		kong.DefaultEnvars("TAILRACE"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindTo(stdin, (*io.Reader)(nil)),
		kong.Bind(out),
	).Parse(withHabits(args))
	switch {
	case helped:
		return 0
	case err != nil:
		diagnostics.failure(err)
		diagnostics.line("Run tailrace --help, or tailrace COMMAND --help.")
		return exitUsage
	}
	if err = parsed.Run(); err == nil {
		err = out.err
	}
	return finish(err, diagnostics)
}

// withHabits accepts the ways in which people ask any program for help or its version.
func withHabits(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return []string{"version"}
	}
	return args
}

func finish(err error, diagnostics *printer) int {
	if err == nil {
		return 0
	}
	exit := exitError{exitFailed, err}
	errors.As(err, &exit)
	if exit.cause != nil {
		diagnostics.failure(exit.cause)
	}
	return exit.code
}
