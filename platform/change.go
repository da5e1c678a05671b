package platform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/nearest"
	"github.com/trace/trace/internal/slurmconf"
)

// A change is one KEY=VALUE, of which the key is SCOPE.NAME.per-PER.SETTING with any but the last left out.
type change struct {
	scope, name, setting, value string
	per                         Per
}

var (
	namedScopes = []string{"partition", "node", "cluster", "user", "account", "qos", "queue"}
	otherScopes = []string{"power", "overhead", "slurm"}
)

// Changed returns p after some changes, such as "partition.batch.nodes=+20", "qos.normal.per-user.jobs=4",
// "partition.batch.max-time=12h" or "power.down-after=10m". The manual lists them all.
func (p Platform) Changed(changes ...string) (Platform, error) {
	if len(changes) == 0 {
		return p, nil
	}
	p.Clusters, p.Site = slices.Clone(p.Clusters), p.Site.Clone()
	for _, text := range changes {
		c, err := parseChange(text)
		if err == nil {
			err = p.apply(c)
		}
		if err != nil {
			return Platform{}, fmt.Errorf("%s: %w", text, err)
		}
	}
	return p.WithSite(p.Site)
}

func parseChange(text string) (c change, err error) {
	key, value, _ := strings.Cut(text, "=")
	c.value = strings.TrimSpace(value)
	if c.value == "" {
		return c, errors.New("write KEY=VALUE, as in partition.batch.nodes=+20")
	}
	words := strings.Split(strings.TrimSpace(key), ".")
	c.setting, words = words[len(words)-1], words[:len(words)-1]
	if last := len(words) - 1; last >= 0 && strings.HasPrefix(keyName(words[last]), "per-") {
		c.per, words = Per(strings.TrimPrefix(keyName(words[last]), "per-")), words[:last]
	}
	if len(words) > 0 {
		c.scope, c.name = keyName(words[0]), strings.Join(words[1:], ".")
	}
	if c.scope != "slurm" {
		c.setting = keyName(c.setting)
	}
	switch named := slices.Contains(namedScopes, c.scope); {
	case c.scope != "" && !named && !slices.Contains(otherScopes, c.scope):
		return c, fmt.Errorf("a key cannot begin with %q; %s", words[0], nearest.Hint(c.scope, slices.Concat(namedScopes, otherScopes)))
	case named && c.name == "":
		return c, fmt.Errorf("it needs a name, as in %s.NAME.%s", c.scope, c.setting)
	case !named && c.name != "", c.per != "" && slices.Contains([]string{"node", "cluster", "power", "overhead", "slurm"}, c.scope):
		return c, fmt.Errorf("a key of %s has no such part in the middle", c.scope)
	}
	return c, nil
}

func (p *Platform) apply(c change) (err error) {
	s := p.Site
	switch {
	case c.scope == "power":
		s.Power = cmp.Or(s.Power, new(Power))
		return s.Power.set(c.setting, c.value, "")
	case c.scope == "overhead" && c.setting == "start":
		s.Overhead.Start, err = duration.Parse(c.value)
	case c.scope == "overhead" && c.setting == "end":
		s.Overhead.End, err = duration.Parse(c.value)
	case c.scope == "overhead":
		return errors.New("overhead has start and end")
	case c.scope == "slurm":
		return s.changeSlurm(c)
	case c.scope == "node":
		return s.changeNodes(c)
	case c.scope == "cluster" || c.scope == "" && c.per == "" && c.setting == "procs":
		return p.changeCluster(c)
	case c.scope == "" && c.per == "" && c.setting == "switch-cost":
		s.SwitchCost, err = strconv.ParseFloat(c.value, 64)
		if err != nil {
			return errors.New("it must be a number, such as 0.05")
		}
	case c.scope == "qos" && c.per == "" && c.setting == "priority":
		return s.changePriority(c)
	case (c.scope == "" || c.scope == "partition") && c.per == "" && c.setting == "nodes":
		return s.resize(c)
	case c.scope == "partition" && len(s.Partitions) > 0:
		return s.changePartition(c)
	default:
		return s.changeLimit(c, nil)
	}
	return err
}

// changeCount reads a whole number, or +N or -N for so much more or less than it was.
func changeCount[T int | int64](count *T, text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	switch {
	case isNone(text):
		*count = 0
	case err != nil:
		return errors.New("it must be a whole number, or a difference such as +20 or -4")
	case text[0] == '+' || text[0] == '-':
		*count += T(n)
	default:
		*count = T(n)
	}
	if *count < 0 {
		return fmt.Errorf("that makes it %d", *count)
	}
	return nil
}

// changeTime sets a time limit. The jobs that the old one admitted, and the new one does not, run as chains.
func changeTime(limit, split *float64, text string) (err error) {
	*split = max(*split, cmp.Or(*limit, duration.Max))
	*limit, err = parseTimeLimit(text)
	if *limit == 0 || *limit >= *split {
		*split = 0
	}
	return err
}

func (s *Site) changeSlurm(c change) error {
	switch {
	case s.Slurm == "":
		return errors.New("the platform is not from a slurm.conf; set the policy's own keys with --set")
	case !schedulerSetting().MatchString(c.setting) || strings.ContainsAny(c.value, "\n#\\"):
		return errors.New("only the Priority and Scheduler settings can be changed, as in slurm.PriorityWeightAge=1000")
	}
	lines := slices.DeleteFunc(strings.SplitAfter(s.Slurm, "\n"), func(line string) bool {
		name, _, _ := strings.Cut(line, "=")
		return strings.EqualFold(name, c.setting)
	})
	s.Slurm = strings.Join(lines, "") + c.setting + "=" + c.value + "\n"
	return nil
}

func (s *Site) changePriority(c change) error {
	qos, known := s.QOS[c.name]
	if !known {
		return fmt.Errorf("the site has no QOS %s; --limits reads them", c.name)
	}
	err := changeCount(&qos.Priority, c.value)
	s.QOS[c.name] = qos
	return err
}

func (p *Platform) changeCluster(c change) error {
	i := p.clusterNamed(c.name)
	if c.scope == "" && len(p.Clusters) == 1 {
		i = 0
	}
	switch {
	case p.HasNodes():
		return errors.New("the processors are those of the nodes; change a partition, as in partition.batch.nodes=+20")
	case len(p.Clusters) == 0:
		return errors.New("it needs the platform to change; give --clusters")
	case i < 0 || c.setting != "procs":
		return fmt.Errorf("name one of the clusters and its procs, as in cluster.%s.procs=+64", p.ClusterName(0))
	}
	if err := changeCount(&p.Clusters[i].Procs, c.value); err != nil {
		return err
	}
	if p.Clusters[i].Procs < 1 || p.Procs() > maxProcs {
		return fmt.Errorf("a cluster has at least 1 processor, and a platform at most %d", maxProcs)
	}
	return nil
}

// partitionNamed returns the index of a partition. Without a name, it is the default one.
func (s *Site) partitionNamed(name string) (int, error) {
	var names []string
	for i, p := range s.Partitions {
		if p.Name == name || name == "" && (p.Default || len(s.Partitions) == 1) {
			return i, nil
		}
		names = append(names, p.Name)
	}
	if len(names) == 0 {
		return 0, errors.New("the site has no partitions")
	}
	return 0, fmt.Errorf("there is no partition %q; %s", name, nearest.Hint(name, names))
}

func (s *Site) changePartition(c change) error {
	i, err := s.partitionNamed(c.name)
	if err != nil {
		return err
	}
	p := &s.Partitions[i]
	if c.per != "" {
		return s.changeLimit(c, nil)
	}
	switch c.setting {
	case "max-time":
		return changeTime(&p.MaxTime, &p.SplitTime, c.value)
	case "max-nodes":
		return changeCount(&p.MaxNodes, c.value)
	case "tier":
		return changeCount(&p.Tier, c.value)
	case "job-factor":
		return changeCount(&p.JobFactor, c.value)
	case "whole-nodes":
		p.WholeNodes, err = slurmconf.Switch(c.value)
	case "least-loaded":
		p.LeastLoaded, err = slurmconf.Switch(c.value)
	case "hosts":
		p.Nodes = c.value
	default:
		return s.changeLimit(c, []string{"max-nodes", "tier", "job-factor", "whole-nodes", "least-loaded", "hosts"})
	}
	return err
}

// changeLimit sets a cap of the limit on the jobs that a key names. Others are the scope's other settings.
func (s *Site) changeLimit(c change, others []string) (err error) {
	pattern := Limit{Per: c.per}
	names := map[string]*string{"user": &pattern.User, "account": &pattern.Account, "qos": &pattern.QOS, "queue": &pattern.Queue, "partition": &pattern.Partition}
	if c.scope != "" {
		*names[c.scope] = c.name
	}
	if c.setting == "max-time" {
		pattern.Per = PerJob
	}
	i := slices.IndexFunc(s.Limits, func(l Limit) bool {
		return pattern == Limit{User: l.User, Account: l.Account, QOS: l.QOS, Queue: l.Queue, Partition: l.Partition, Per: l.Per}
	})
	if i < 0 {
		if strings.ContainsAny(c.value[:1], "+-") || isNone(c.value) {
			return errors.New("the site has no such limit to start from")
		}
		i, s.Limits = len(s.Limits), append(s.Limits, pattern)
	}
	l := &s.Limits[i]
	counts := map[string]*int64{"jobs": &l.Jobs, "cpus": &l.CPUs, "nodes": &l.Nodes, "gpus": &l.GPUs}
	switch count := counts[c.setting]; {
	case count != nil:
		err = changeCount(count, c.value)
		if err == nil && *count == 0 && !isNone(c.value) {
			return errors.New("a limit is at least 1, or none")
		}
	case c.setting == "memory":
		l.Memory, err = slurmconf.Mebibytes(c.value)
	case c.setting == "max-time":
		err = changeTime(&l.Time, &l.SplitTime, c.value)
	default:
		return fmt.Errorf("there is no setting %q; %s", c.setting,
			nearest.Hint(c.setting, append(others, "nodes", "jobs", "cpus", "gpus", "memory", "max-time")))
	}
	if l.capsNothing() {
		s.Limits = slices.Delete(s.Limits, i, i+1)
	}
	return err
}

// singleNodes returns a group for each node.
func (s *Site) singleNodes(l *Layout) []NodeGroup {
	nodes := make([]NodeGroup, len(l.Hosts))
	for node, host := range l.Hosts {
		nodes[node] = s.Nodes[l.Group[node]]
		nodes[node].Hosts = host
	}
	return nodes
}

func (s *Site) changeNodes(c change) error {
	layout, err := s.Layout()
	if err != nil {
		return err
	}
	chosen, err := layout.Nodes(c.name)
	if err != nil {
		return err
	}
	nodes := s.singleNodes(layout)
	for _, node := range chosen {
		switch g := &nodes[node]; c.setting {
		case "weight":
			err = changeCount(&g.Weight, c.value)
		case "cpus":
			err = changeCount(&g.CPUs, c.value)
		case "memory":
			g.Memory, err = slurmconf.Mebibytes(c.value)
		case "gpus":
			g.GPUs, err = parseGPUs(c.value)
		default:
			err = fmt.Errorf("a node has no setting %q; %s", c.setting, nearest.Hint(c.setting, []string{"weight", "cpus", "memory", "gpus"}))
		}
		if err != nil {
			return err
		}
	}
	s.Nodes = grouped(nodes)
	return nil
}
