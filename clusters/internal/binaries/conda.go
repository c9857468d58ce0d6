package binaries

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

func fromConda(ctx context.Context, dir, _ string, version pin) error {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return errors.New("micromamba is not on PATH")
	}
	prefix := filepath.Join(dir, "environment")
	_, err := run(ctx, dir, nil, "micromamba", "create", "--yes", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge",
		"kubernetes-server="+version.kubernetes, "etcd="+condaEtcdVersion)
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(prefix, "bin"), filepath.Join(dir, "bin"))
}
