package platform

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/internal/hostlist"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/slurmconf"
	"github.com/trace/trace/internal/textfile"
)

var (
	bearsOnScheduling = lazy.Regexp(
		`(?i)^(prio|scheduler|preempt|select|fairshare|topology|overtimelimit|accountingstorageenforce|jobsubmit|completewait|licenses)`)
	schedulerSetting = lazy.Regexp(`(?i)^(priority|scheduler)[a-z]+$`)
	namesNodes       = lazy.Regexp(`(?i)^(nodename|partitionname)\b`)
	enforcesLimits   = lazy.Regexp(`(?im)^accountingstorageenforce\s*=.*(limits|safe|all|2)`)
)

// A slurmSite gathers what slurm.conf and the files beside it say.
type slurmSite struct {
	path string
	site *Site

	nodes             map[string]*slurmNode // by host
	nodeDefaults      options
	nodeSets          map[string]options
	partitions        []options
	partitionDefaults options
	settings          options // all other lines

	ignored, absent []string
}

// options are the Name=value of a line, with those of its defaults before them.
type options []slurmconf.Option

// get returns the last value given for any of some names, or "".
func (o options) get(names ...string) string {
	for _, option := range slices.Backward(o) {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, option.Name) }) {
			return option.Value
		}
	}
	return ""
}

// with returns o followed by more, without the options that those replace.
func (o options) with(more options) options {
	kept := slices.DeleteFunc(slices.Clone(o), func(old slurmconf.Option) bool { return more.get(old.Name) != "" })
	return append(kept, more...)
}

// An optionReader reads typed values, and keeps the first error.
type optionReader struct {
	options
	err error
}

func readOption[T any](r *optionReader, parse func(string) (T, error), names ...string) (value T) {
	text := r.get(names...)
	if text == "" {
		return value
	}
	value, err := parse(text)
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%s=%.40s: %w", names[0], text, err)
	}
	return value
}

// count returns 0 for an option that is absent or UNLIMITED.
func (r *optionReader) count(names ...string) int {
	if n := readOption(r, slurmconf.Number, names...); n <= math.MaxInt32 {
		return int(n)
	}
	return 0
}

func (r *optionReader) memory(name string) int64 { return readOption(r, slurmconf.Mebibytes, name) }
func (r *optionReader) isOn(name string) bool    { return readOption(r, slurmconf.Switch, name) }

// time rounds up to whole minutes, as Slurm does.
func (r *optionReader) time(name string) float64 {
	return finite(60 * math.Ceil(readOption(r, slurmconf.Seconds, name)/60))
}

// readSlurmConf returns the cluster that a slurm.conf describes, with gres.conf and topology.conf beside it.
func readSlurmConf(path string) (Platform, error) {
	c := &slurmSite{path: path, site: &Site{Slurm: "# slurm.conf\n"}, nodes: map[string]*slurmNode{}, nodeSets: map[string]options{}}
	if err := c.read(path, c.line); err != nil {
		return Platform{}, err
	}
	if len(c.nodes) == 0 {
		return Platform{}, errors.New(strings.Join(append(c.site.Warnings,
			path+" defines no nodes: it needs the NodeName lines of slurm.conf, which scontrol show config leaves out"), "; "))
	}
	if err := cmp.Or(c.readGres(), c.addPartitions()); err != nil {
		return Platform{}, err
	}
	c.addNodes()
	if len(c.site.Nodes) == 0 {
		return Platform{}, fmt.Errorf("%s has no node that is up and in a partition", path)
	}
	if err := c.readTopology(); err != nil {
		return Platform{}, err
	}
	if c.settings.get("SuspendProgram") != "" {
		c.ignore("SuspendProgram (--power has down-after)")
	}
	c.site.warn(path, "ignored, though they affect scheduling", c.ignored)
	c.site.warn(path, "left out, as they are down or in no partition", slurmconf.List(hostlist.Compress(c.absent)))
	p, err := Platform{}.WithSite(c.site)
	if err != nil {
		return Platform{}, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (c *slurmSite) read(path string, visit func(slurmconf.Line) error) error {
	readFile := func(path string) (string, error) {
		text, err := textfile.Read(path)
		if err == nil {
			c.site.Files = append(c.site.Files, path)
		}
		return text, err
	}
	text, err := readFile(path)
	if err != nil {
		return err
	}
	warnings, err := slurmconf.Read(path, text, readFile, visit)
	c.site.Warnings = append(c.site.Warnings, warnings...)
	return err
}

// readBeside reads a file in slurm.conf's folder, and reports whether there is one.
func (c *slurmSite) readBeside(name string, visit func(slurmconf.Line) error) (found bool, err error) {
	err = c.read(filepath.Join(filepath.Dir(c.path), name), visit)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, err
}

func (c *slurmSite) ignore(what string) {
	if len(c.ignored) < 100 && !slices.Contains(c.ignored, what) {
		c.ignored = append(c.ignored, what)
	}
}

func (c *slurmSite) line(line slurmconf.Line) error {
	all := options(line.Options())
	name := strings.ToLower(line.Name)
	switch {
	case name == "" && (bearsOnScheduling().MatchString(line.Text) || namesNodes().MatchString(line.Text)) && !strings.HasSuffix(line.Text, ":"):
		return fmt.Errorf("%.60q is not Name=value", line.Text)
	case name == "" || len(all) == 0:
	case name == "nodename":
		return c.addNodeLine(all)
	case name == "nodeset":
		c.nodeSets[all[0].Value] = all
	case name == "partitionname" && strings.EqualFold(all[0].Value, "default"):
		c.partitionDefaults = c.partitionDefaults.with(all[1:])
	case name == "partitionname":
		if len(c.partitions) == maxPartitions {
			return fmt.Errorf("a site has at most %d partitions", maxPartitions)
		}
		all = c.partitionDefaults.with(all)
		c.partitions = append(c.partitions, all)
		_, listErr := hostlist.Expand(all.get("Nodes"))
		_, err := c.partition(all)
		return cmp.Or(listErr, err)
	case name == "downnodes":
		c.ignore("DownNodes")
	default:
		c.settings = append(c.settings, all...)
		if bearsOnScheduling().MatchString(name) {
			c.site.Slurm += line.Name + "=" + line.Value + "\n"
		}
	}
	return nil
}

// selects reports whether SelectTypeParameters, or its default, has a word.
func (c *slurmSite) selects(word string) bool {
	return strings.Contains(strings.ToLower(cmp.Or(c.settings.get("SelectTypeParameters"), "CR_Core_Memory")), word)
}

func (c *slurmSite) isLinear() bool {
	return strings.EqualFold(c.settings.get("SelectType"), "select/linear")
}

// partition reads all but the nodes.
func (c *slurmSite) partition(own options) (Partition, error) {
	r := &optionReader{options: own}
	p := Partition{
		Name: r.get("PartitionName"), Default: r.isOn("Default"), QOS: r.get("QOS"),
		MaxTime: r.time("MaxTime"), DefaultTime: r.time("DefaultTime"), MaxNodes: r.count("MaxNodes"),
		LeastLoaded: r.isOn("LLN") || c.selects("cr_lln"),
		WholeNodes:  c.isLinear() || strings.EqualFold(r.get("OverSubscribe", "Shared"), "exclusive"),
	}
	// Priority overrides both of a partition's priorities, wherever it stands.
	priority := func(name string) int {
		for _, option := range []string{"Priority", name} {
			if r.get(option) != "" {
				return r.count(option)
			}
		}
		return 1
	}
	p.Tier, p.JobFactor = priority("PriorityTier"), priority("PriorityJobFactor")
	if r.get("DefMemPerCPU", "DefMemPerNode") == "" {
		r.options = c.settings
	}
	p.MemoryPerCPU = r.memory("DefMemPerCPU")
	if p.MemoryPerCPU == 0 {
		p.MemoryPerNode = r.memory("DefMemPerNode")
	}
	return p, r.err
}

// noteIgnored lists the options of a partition that change when jobs start, and are not modelled.
// Those that only admit jobs are not among them, since a recorded job has passed them.
func (c *slurmSite) noteIgnored(own options) {
	for _, option := range []struct{ name, harmless string }{
		{"OverSubscribe", "no exclusive"}, {"Shared", "no exclusive"}, {"PreemptMode", "off"}, {"State", "up"},
		{"ExclusiveUser", "no"}, {"ExclusiveTopo", "no"}, {"MaxCPUsPerNode", "unlimited"}, {"MaxCPUsPerSocket", "unlimited"},
		{"TRESBillingWeights", ""}, {"SelectTypeParameters", ""},
	} {
		if value := strings.ToLower(own.get(option.name)); value != "" && !slices.Contains(strings.Fields(option.harmless), value) {
			c.ignore("partitions' " + option.name)
		}
	}
}

func (c *slurmSite) addPartitions() error {
	for _, own := range c.partitions {
		p, err := c.partition(own)
		if err == nil {
			p.Nodes, err = c.useNodes(own.get("Nodes"))
		}
		if err != nil {
			return fmt.Errorf("%s: partition %s: %w", c.path, p.Name, err)
		}
		c.noteIgnored(own)
		for i := range c.site.Partitions { // Slurm takes the last default
			c.site.Partitions[i].Default = c.site.Partitions[i].Default && !p.Default
		}
		c.site.Partitions = append(c.site.Partitions, p)
	}
	return nil
}

func (c *slurmSite) readTopology() error {
	plugin := strings.ToLower(c.settings.get("TopologyPlugin"))
	if plugin != "topology/tree" {
		if !slices.Contains([]string{"", "topology/none", "topology/default", "topology/flat"}, plugin) {
			c.ignore("TopologyPlugin=" + plugin)
		}
		return nil
	}
	found, err := c.readBeside("topology.conf", func(line slurmconf.Line) error {
		own := options(line.Options())
		if !strings.EqualFold(line.Name, "SwitchName") {
			return nil
		}
		hosts, err := hostlist.Expand(own.get("Nodes"))
		hosts = slices.DeleteFunc(hosts, func(host string) bool { return c.nodes[host] == nil || !c.isPresent(c.nodes[host]) })
		c.site.Switches = append(c.site.Switches, Switch{own.get("SwitchName"), hostlist.Compress(hosts), own.get("Switches")})
		return err
	})
	if !found {
		c.ignore("TopologyPlugin (there is no topology.conf beside the file)")
	}
	return err
}
