// Package ready holds a study file for each classic question about scheduling.
//
// They all sweep only what a replay decides, so that any log can take the place of the generated jobs.
package ready

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/trace/trace/internal/atomicfile"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/nearest"
	"github.com/trace/trace/internal/usage"
	"github.com/trace/trace/platform"
)

//go:embed *.toml *.csv
var files embed.FS

// Names returns the studies, in the order in which each builds on those before it.
func Names() []string { return slices.Clone(names) }

var names = []string{
	"job-structure", "communication", "local-vs-global", "queue-priorities", "configurations",
	"max-utilization", "component-limits", "measured-runtimes", "should-we-span",
	"estimates", "predictions", "learned-predictions", "queue-orders", "learned-orders",
	"energy", "mapreduce-learning", "gpu-preemption", "cpu-schedulers",
}

// List returns a line for each study, with the question that its file begins with.
func List() string {
	var list strings.Builder
	for _, name := range names {
		text, _ := files.ReadFile(name + ".toml")
		question, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# "), "\n")
		fmt.Fprintf(&list, "   %-21s%s\n", name, question)
	}
	return list.String()
}

// A Spec holds the arguments of "trace study new". All but the name may be empty.
type Spec struct {
	Name               string
	Output             string
	Workload, Clusters string // in place of the study's own
}

func (r Spec) name() string { return strings.TrimSuffix(strings.ToLower(r.Name), ".toml") }

func (r Spec) path() string { return cmp.Or(r.Output, r.name()+".toml") }

var (
	workloadLine  = lazy.Regexp(`(?m)^# workload = .*\n`)
	generateTable = lazy.Regexp(`(?m)^\[generate\]\n(.+\n)*\n`)
	homesLine     = lazy.Regexp(`(?m)^homes = "balanced".*\n`)
	clustersLine  = lazy.Regexp(`(?m)^(# )?clusters = ".*\n`)
	lineForALog   = lazy.Regexp(`(?m)^.* # with a log: `) // what follows it takes the line's place
)

// Text returns the study file.
func (r Spec) Text() (string, error) {
	if !slices.Contains(names, r.name()) {
		return "", usage.Errorf("there is no ready study %q; %s", r.Name, nearest.Hint(r.Name, names))
	}
	text, err := files.ReadFile(r.name() + ".toml")
	if r.Workload != "" {
		if _, err := os.Stat(r.Workload); err != nil {
			return "", err
		}
		text = workloadLine().ReplaceAllLiteral(generateTable().ReplaceAll(text, nil), assignment("workload", r.fromOutput(r.Workload)))
		text = lineForALog().ReplaceAll(text, nil)
	} else if !generateTable().Match(text) {
		return "", usage.Errorf("%s generates no jobs, so it needs --workload", r.name())
	}
	if r.Clusters != "" && err == nil {
		text, err = r.withClusters(text)
	}
	return string(text), err
}

func (r Spec) withClusters(text []byte) ([]byte, error) {
	on, err := platform.Parse(r.Clusters)
	switch {
	case !clustersLine().Match(text):
		return nil, usage.Errorf("%s compares several platforms, so --clusters does not apply; edit them in the file", r.name())
	case err != nil:
		return nil, usage.Errorf("--clusters: %w", err)
	case strings.EqualFold(filepath.Ext(r.Clusters), ".toml"):
		r.Clusters = r.fromOutput(r.Clusters)
	}
	if len(on.Clusters) > 0 && on.Clusters[0].Name != "" { // they are named for the log's sites to find them
		text = homesLine().ReplaceAll(text, nil)
	}
	return clustersLine().ReplaceAllLiteral(text, assignment("clusters", r.Clusters)), nil
}

func assignment(key, value string) []byte {
	line, _ := toml.Marshal(map[string]string{key: value}) // any text can be written
	return line
}

// fromOutput returns a path as the study file has to give it.
func (r Spec) fromOutput(path string) string {
	if filepath.Dir(r.path()) != "." {
		path, _ = filepath.Abs(path) // fails only without a current folder, in which the file was just found
	}
	return path
}

// Write saves the study, and beside it the table or platform that it may need. It replaces no study that
// differs, and keeps such a file if it is there, since either may hold the user's work.
func (r Spec) Write() (path string, err error) {
	text, err := r.Text()
	if err != nil {
		return "", err
	}
	if old, _ := os.ReadFile(r.path()); len(old) > 0 && !bytes.Equal(old, []byte(text)) {
		return "", usage.Errorf("%s exists; remove it, or choose another name with -o", r.path())
	}
	for _, name := range []string{r.name() + ".csv", r.name() + ".cell.toml"} {
		needed, missing := files.ReadFile(name)
		beside := filepath.Join(filepath.Dir(r.path()), name)
		if _, absent := os.Stat(beside); missing == nil && absent != nil {
			if err := write(beside, string(needed)); err != nil {
				return "", err
			}
		}
	}
	return r.path(), write(r.path(), text)
}

func write(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
