"""Body models as files: ours and SMPL's."""
