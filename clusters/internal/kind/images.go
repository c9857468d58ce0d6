package kind

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/distribution/reference"
)

// Fetch pulls once, where kind would try five times.
func (l *library) Fetch(ctx context.Context, image string) error {
	if l.program == podman {
		// Podman assumes no registry. This is the name that kind will run.
		full, err := reference.ParseDockerRef(image)
		if err != nil {
			return fmt.Errorf("the node image %s: %w", image, err)
		}
		image = full.String()
	}
	l.fetching.Lock()
	defer l.fetching.Unlock()
	if l.run(ctx, "image", "inspect", "--", image) == nil {
		return nil
	}
	if err := l.run(ctx, "pull", "--", image); err != nil {
		return fmt.Errorf("the node image %s is missing and cannot be pulled; load it into %s, or name another with --node-image: %w", image, l.program, err)
	}
	return nil
}

func (l *library) Save(ctx context.Context, image, archive string) error {
	// Podman refuses to write over an archive.
	_ = os.Remove(archive)
	if l.program == docker && l.savePlatform(ctx, image, archive) == nil {
		return nil
	}
	if err := l.run(ctx, "save", "-o", archive, "--", image); err != nil {
		return fmt.Errorf("%s has no image %s; build or pull it first: %w", l.program, image, err)
	}
	if l.program == podman {
		return rename(archive, image)
	}
	return nil
}

// savePlatform saves only the engine's own platform. With containerd's image store, a plain archive lists platforms
// that it lacks, and a node refuses it. This fails on Docker before 28, and for an image of another platform.
func (l *library) savePlatform(ctx context.Context, image, archive string) error {
	platform, err := l.output(ctx, "version", "--format", "{{.Server.Os}}/{{.Server.Arch}}")
	if err != nil {
		return err
	}
	return l.run(ctx, "save", "--platform="+platform, "-o", archive, "--", image)
}

// rename gives an archive's image the name under which a node looks for it: what Podman
// builds as acme/x it saves as localhost/acme/x, and a Pod's acme/x means docker.io/acme/x.
func rename(archive, image string) error {
	full, _ := reference.ParseDockerRef(image)
	if _, tagged := full.(reference.Tagged); !tagged {
		return nil
	}
	from, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.Create(archive + ".renamed")
	if err != nil {
		return err
	}
	if err := errors.Join(copyWithTag(tar.NewWriter(to), tar.NewReader(from), full.String()), to.Close()); err != nil {
		return fmt.Errorf("name the archive of image %s: %w", image, err)
	}
	return os.Rename(to.Name(), archive)
}

func copyWithTag(to *tar.Writer, from *tar.Reader, tag string) error {
	for {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			return to.Close()
		} else if err != nil {
			return err
		}
		if header.Name == "manifest.json" {
			err = writeManifest(to, header, from, tag)
		} else if err = to.WriteHeader(header); err == nil {
			_, err = io.CopyN(to, from, header.Size)
		}
		if err != nil {
			return err
		}
	}
}

func writeManifest(to *tar.Writer, header *tar.Header, from io.Reader, tag string) error {
	var images []map[string]any
	if err := json.NewDecoder(from).Decode(&images); err != nil {
		return err
	}
	for _, image := range images {
		image["RepoTags"] = []string{tag}
	}
	text, err := json.Marshal(images)
	if err != nil {
		return err
	}
	header.Size = int64(len(text))
	if err := to.WriteHeader(header); err != nil {
		return err
	}
	_, err = to.Write(text)
	return err
}
