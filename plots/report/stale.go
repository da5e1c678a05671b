package report

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/trace/trace/internal/atomicfile"
	"github.com/trace/trace/internal/lazy"
)

// A record is what a page remembers of a file that was saved beside it. The folder's next report
// goes by these to tell our files from the user's.
type record struct {
	Name, Kind string
	Content    string // the fingerprint of the file
	Drawing    string // that of its figure as SVG, which is the same whatever the file's format
}

var (
	recordTag = lazy.Regexp(`<meta name="trace-file" content="([^"]*)" data-kind="([^"]*)" data-content="(\w*)" data-drawing="(\w*)">`)
	// linkedFile finds the files of a page from release 204d838, which has links and no records.
	linkedFile = lazy.Regexp(`<a href="\./([^"]*)">`)
)

func fingerprint(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:16])
}

func readRecords(dir string) ([]record, error) {
	page, err := os.ReadFile(filepath.Join(dir, Page))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []record
	for _, tag := range recordTag().FindAllSubmatch(page, -1) {
		records = append(records, record{html.UnescapeString(string(tag[1])), html.UnescapeString(string(tag[2])), string(tag[3]), string(tag[4])})
	}
	for _, link := range linkedFile().FindAllSubmatch(page, -1) {
		name, _ := url.PathUnescape(html.UnescapeString(string(link[1]))) // "" is no plain name
		records = append(records, record{Name: name})
	}
	return slices.DeleteFunc(records, func(old record) bool { return !isPlainName(old.Name) }), err
}

// removeStale removes the files of the folder's last report that the new figures do not replace. It
// returns the records for the new page, and warns of each stale file that may be the user's by now.
func (r Report) removeStale(dir string, figures []drawn) (records []record, warnings []string, err error) {
	earlier, err := readRecords(dir)
	if err != nil {
		return nil, nil, err
	}
	names, drawings := map[string]bool{}, map[string]bool{}
	for i := range figures {
		drawing := fingerprint(figures[i].svg.Bytes())
		drawings[drawing] = true
		for _, f := range []file{figures[i].file, figures[i].numbers} {
			names[f.name] = true
			records = append(records, record{f.name, r.Kind, fingerprint(f.content), drawing})
		}
	}
	for _, old := range earlier {
		path := filepath.Join(dir, old.Name)
		info, missing := os.Lstat(path)
		switch {
		case names[old.Name] || missing != nil:
		case drawings[old.Drawing] || old.Content != "" && old.Kind != r.Kind:
			records = append(records, old)
		case !info.Mode().IsRegular() || atomicfile.Replaces(path, r.Inputs) || !old.describes(path):
			warnings = append(warnings, path+" is from an earlier report, and not about these results; it is left, as it may have been changed")
		default:
			if err := os.Remove(path); err != nil {
				return nil, nil, err
			}
		}
	}
	return records, warnings, nil
}

func (old record) describes(path string) bool {
	content, err := os.ReadFile(path)
	return err == nil && fingerprint(content) == old.Content
}
