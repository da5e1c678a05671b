package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// call runs one of Slurm's programs. No shell reads the arguments.
func call(program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	if program != "sbatch" {
		// SQUEUE_STATES and its like would hide tasks, and SLURM_CLUSTERS would look on another cluster.
		command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
			return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SLURM_CLUSTERS=")
		})
	}
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", errors.New(cmp.Or(strings.TrimSpace(string(exit.Stderr)), program+": "+exit.Error()))
	} else if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("there is no %s here; use a machine that submits to Slurm, or --shard with another launcher: %w", program, exec.ErrNotFound)
	}
	return string(out), err
}

var clustersOption = lazy.Regexp(`^(?:-M\s*|--clusters?=)(.+)`)

// requestedClusters returns the clusters that sbatch is told to choose from, by its options or by the
// environment, with commas between them.
func requestedClusters(options []string) string {
	clusters := cmp.Or(os.Getenv("SLURM_CLUSTERS"), os.Getenv("SBATCH_CLUSTERS"))
	for _, option := range options {
		if match := clustersOption().FindStringSubmatch(option); match != nil {
			clusters = match[1]
		}
	}
	return clusters
}

// onClusters adds the option that sends a command to other clusters than the local one.
func onClusters(clusters string, args ...string) []string {
	if clusters == "" {
		return args
	}
	return append([]string{"--clusters=" + clusters}, args...)
}

// configOf returns what scontrol says of each cluster's configuration. Some sites keep it private,
// and sbatch then has the last word.
func configOf(clusters string) (all string) {
	for cluster := range strings.SplitSeq(clusters, ",") { // scontrol takes one at a time
		config, _ := call("scontrol", onClusters(cluster, "show", "config")...)
		all += config
	}
	return all
}

var submission = lazy.Regexp(`(?m)^(\d+)(?:;(\S+))?\s*$`)

// parseSubmission reads the answer of sbatch --parsable: "JOB" or "JOB;CLUSTER". A site's wrapper may
// print other lines around it.
func parseSubmission(out string) (job, cluster string) {
	match := submission().FindStringSubmatch(out)
	if match == nil {
		return "", ""
	}
	return match[1], match[2]
}

var arrayLimits = lazy.Regexp(`(?i)\b(?:MaxArraySize|max_array_tasks)\s*=\s*(\d+)`)

// maxTasks returns how many tasks an array may have, given what scontrol says of the configuration.
func maxTasks(config string) int {
	const slurmDefault = 1001
	most := -1
	for _, match := range arrayLimits().FindAllStringSubmatch(config, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil && (most < 0 || n < most) {
			most = n
		}
	}
	if most < 0 {
		return slurmDefault
	}
	return most
}

// liveTasks returns the tasks that wait or run. It asks by name, which unlike a job id is known before
// the submission, is never reused, and is no error once Slurm has forgotten the job.
func (a *Array) liveTasks() (map[int]bool, error) {
	out, err := call("squeue", onClusters(a.Cluster, "--noheader", "--all", "--array", "--name="+a.Name, "--format=%K")...)
	live := map[int]bool{}
	for line := range strings.Lines(out) { // some versions print "CLUSTER: NAME" despite --noheader
		if index, err := strconv.Atoi(strings.TrimSpace(line)); err == nil {
			live[index] = true
		}
	}
	return live, err
}

// quote makes text one word of a shell script, whatever is in it.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
