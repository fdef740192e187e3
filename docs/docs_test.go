// Package docs holds the tests of the manual. test/node/install runs the quickstart.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var repository = os.DirFS("..")

var (
	codeBlock    = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
	// A pointer is how all but Markdown names a page: by its path in the repository. It is not the end of a URL.
	pointer = regexp.MustCompile(`(?:^|[^\w/])(docs/[\w/-]+\.md(?:#[\w-]+)?)`)
)

func TestNoLinkIsBroken(t *testing.T) {
	for _, file := range sourceFiles(t) {
		for _, target := range targets(t, file) {
			name, anchor, _ := strings.Cut(target, "#")
			if _, err := fs.Stat(repository, name); err != nil {
				t.Errorf("%s points to %s, which does not exist", file, name)
			} else if anchor != "" && !slices.Contains(anchors(t, name), anchor) {
				t.Errorf("%s points to %s, which has no such heading", file, target)
			}
		}
	}
}

func TestEveryPageIsInAnIndex(t *testing.T) {
	listed := slices.Concat(targets(t, "README.md"), targets(t, "docs/reference/cli.md"))
	for _, file := range sourceFiles(t) {
		isPage := strings.HasPrefix(file, "docs/") && path.Ext(file) == ".md"
		if isPage && !slices.Contains(listed, file) {
			t.Errorf("neither the README nor the list of commands links to %s", file)
		}
	}
}

// Words are counted as wc -w counts them, so code and the bars of tables count too.
func TestTheFirstPagesAndTheGuidesAreShort(t *testing.T) {
	limit := func(most int, pages ...string) {
		words := 0
		for _, page := range pages {
			words += len(strings.Fields(read(t, page)))
		}
		if words > most {
			t.Errorf("%s: %d words, and the limit is %d; move details to docs/reference", strings.Join(pages, ", "), words, most)
		}
	}
	limit(2500, "README.md", "docs/quickstart.md", "docs/concepts.md")
	guides, err := fs.Glob(repository, "docs/guides/*.md")
	if err != nil || len(guides) == 0 {
		t.Fatalf("found no guides: %v", err)
	}
	for _, guide := range guides {
		limit(1000, guide)
	}
}

// targets returns what a file links or points to within the repository, each as a path with its anchor.
func targets(t *testing.T, file string) (found []string) {
	text := read(t, file)
	for _, match := range pointer.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if path.Ext(file) != ".md" {
		return found
	}
	for _, match := range markdownLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		switch link := match[1]; {
		case strings.Contains(link, "://"):
		case strings.HasPrefix(link, "#"):
			found = append(found, file+link)
		default:
			found = append(found, path.Join(path.Dir(file), link))
		}
	}
	return found
}

// anchors returns the anchors that GitHub makes of a page's headings.
func anchors(t *testing.T, page string) (found []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(t, page), ""), -1) {
		title := notInAnchors.ReplaceAllString(strings.ToLower(match[1]), "")
		found = append(found, strings.ReplaceAll(title, " ", "-"))
	}
	return found
}

// sourceFiles leaves out what is built or fetched, and the catalogue, whose paths are those of other projects.
func sourceFiles(t *testing.T) (files []string) {
	skipped := []string{".git", ".tools", "bin", "dist", "internal/core/catalogue/catalogue.yaml"}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch skip := slices.Contains(skipped, name); {
		case err != nil:
			return err
		case skip && entry.IsDir():
			return fs.SkipDir
		case !skip && entry.Type().IsRegular():
			files = append(files, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func read(t *testing.T, file string) string {
	content, err := fs.ReadFile(repository, file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}
