package design

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/protocol"
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/policy"
	"github.com/trace/trace/replay/schedule"
)

// withPaths returns a key's value with the files in it as seen from folder, where the study file is.
func withPaths(name, value, folder string) string {
	in := func(path string) string {
		path = strings.TrimSpace(path)
		if filepath.IsAbs(path) || path == "-" {
			return path
		}
		return filepath.Join(folder, path)
	}
	scheme, rest, _ := strings.Cut(value, ":")
	scheme = strings.ToLower(strings.TrimSpace(scheme))
	switch {
	case name == "workload" || name == "mapping" || name == "style" || fileKeys()[name] || name == "limits" || name == "clusters" && platform.IsFile(value):
		return in(value)
	case name == "outages" && !strings.EqualFold(value, "log"):
		return in(value)
	case name == "power" || name == "change":
		return seriesFile().ReplaceAllStringFunc(value, func(setting string) string {
			key, path, _ := strings.Cut(setting, "=")
			return key + "=" + in(path)
		})
	case name == "cost" && scheme == "table" || (name == "sizes" || name == "run-times") && scheme == "trace":
		return scheme + ":" + in(rest)
	case name == "set":
		if key, path, ok := strings.Cut(value, "="); ok && fileKeys()[canonical(key)] {
			return key + "=" + in(path)
		}
	case name == "policy":
		parts := strings.Split(value, ":")
		for i, part := range parts {
			parts[i] = withPaths("set", part, folder)
			if i == 0 && (isTOML(part) || protocol.NamesProgram(part)) {
				parts[i] = in(part)
			}
		}
		return strings.Join(parts, ":")
	}
	return value
}

// seriesFile finds a series of carbon or price that is given as a table's name.
var seriesFile = lazy.Regexp(`(?i)\b(carbon|price) *=[^,@]*\.[a-z]+ *(,|$)`)

func isTOML(path string) bool {
	return strings.EqualFold(filepath.Ext(strings.TrimSpace(path)), ".toml")
}

// fileKeys are the policy keys whose value is a file.
var fileKeys = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, k := range policy.Keys() {
		names[k.Name] = k.Values == "a file"
	}
	return names
})

// ResolvedKeys returns every key that applies to the point's policy. A file is there as its checksum
// alone, so that moving a study changes nothing.
func (p *Point) ResolvedKeys() string {
	var keys []string
	for _, k := range p.Policy.Keys {
		if fileKeys()[k.Name] {
			k.Value = k.Value[strings.LastIndex(k.Value, "#")+1:]
		}
		keys = append(keys, k.Name+"="+k.Value)
	}
	return strings.Join(keys, "\n")
}

// CheckFiles refuses a run that may have read a file as it no longer was when the point got its key.
// A replay reads only the files of policy keys again; a search for capacity reads them all.
func (p *Point) CheckFiles() error {
	if !p.FindsCapacity && !slices.ContainsFunc(p.Policy.Keys, func(k schedule.Key) bool { return fileKeys()[k.Name] }) {
		return nil
	}
	now, err := p.Replay.Compile()
	if err != nil {
		return err
	}
	is, was := now.Options, p.Setup.Options
	d, err := now.Policies[0].Describe(is.Platform)
	if err == nil && !(slices.Equal(d.Keys, p.Policy.Keys) && reflect.DeepEqual(is.Platform, was.Platform) && reflect.DeepEqual(is.Cost, was.Cost)) {
		return errors.New("a file of the policy, platform or cost changed while the study ran; run it again")
	}
	return err
}
