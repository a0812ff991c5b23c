"""The one use of torch: an open_clip model becomes ONNX towers and a tokenizer that need neither."""

import json
import logging
import os
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import open_clip
import torch
from open_clip.transformer import VisionTransformer

from cutspec.dsl.diagnostics import error
from cutspec.runtime.analysis.clip.model import FACTS
from cutspec.runtime.analysis.clip.quantise import quantise
from cutspec.runtime.analysis.clip.tokens import Tokenizer
from cutspec.runtime.files import write_text


class _FirstTokenOnly(torch.nn.Module):
    def __init__(self, inner: torch.nn.Module) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, tokens: torch.Tensor) -> Any:
        return self.inner(tokens[:, :1])


class _PictureTower(torch.nn.Module):
    """Takes (1, side, side, 3) RGB bytes."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        visual = model.visual
        if isinstance(visual, VisionTransformer) and visual.pool_type == "tok" and visual.attn_pool is None:
            # Only the first token is read after the last block, so most of that block's work is for nothing.
            last: Any = visual.transformer.resblocks[-1]
            last.mlp = _FirstTokenOnly(last.mlp)
        self.mean, self.spread = (255 * torch.tensor(model.visual.preprocess_cfg[k]) for k in ("mean", "std"))

    def forward(self, pixels: torch.Tensor) -> Any:
        scaled = (pixels.float() - self.mean) / self.spread
        return self.model.encode_image(scaled.permute(0, 3, 1, 2), normalize=True)


class _TextTower(torch.nn.Module):
    """Takes (1, length) tokens, without padding."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor) -> Any:
        model, length = self.model, tokens.shape[1]
        causal = isinstance(model, open_clip.CLIP) and model.attn_mask is not None
        if not (causal and model.text_pool_type == "argmax" and torch.is_tensor(model.text_projection)):
            padding = torch.zeros(1, model.context_length, dtype=tokens.dtype)
            return model.encode_text(torch.cat([tokens, padding], 1)[:, : model.context_length], normalize=True)
        # No token attends to a later one, so the padding, which is most of the work, changes nothing.
        states = model.token_embedding(tokens) + model.positional_embedding[:length]
        states = model.transformer(states, attn_mask=model.attn_mask[:length, :length])
        return torch.nn.functional.normalize(model.ln_final(states[:, -1]) @ model.text_projection, dim=-1)


def load(name: str) -> tuple[Any, Any]:
    """open_clip's own model and tokenizer, for a folder, `hf-hub:OWNER/NAME` or `ARCHITECTURE/WEIGHTS`."""
    if Path(name).is_dir():
        architecture, weights = f"local-dir:{name}", None
    elif name.startswith("hf-hub:"):
        architecture, weights = name, None
    else:
        architecture, _, weights = name.partition("/")
        if not open_clip.get_pretrained_cfg(architecture, weights):
            raise error(
                f'CUTSPEC_CLIP is "{name}", which is neither a folder nor an open_clip model',
                help="name a model like ViT-B-16/laion2b_s34b_b88k or hf-hub:OWNER/NAME, or a folder",
            )
    logging.disable(logging.WARNING)
    try:
        model = open_clip.create_model(architecture, weights, require_pretrained=True)
        tokenizer = open_clip.get_tokenizer(architecture)
    except Exception as failure:
        reason = str(failure).partition("\n")[0]
        raise error(
            f"cannot get the CLIP model {name}: {reason}",
            help="the first run downloads it from Hugging Face, so check the network and the room on the disk; or set "
            "CUTSPEC_CLIP to a folder that holds a model's open_clip_config.json and open_clip_model.safetensors",
        ) from failure
    finally:
        logging.disable(logging.NOTSET)
    if not isinstance(tokenizer, open_clip.SimpleTokenizer):
        raise error(
            f"the model {name} has a tokenizer of its own",
            help="set CUTSPEC_CLIP to a model that uses CLIP's, as OpenAI's, LAION's and DataComp's do",
        )
    return model.eval(), tokenizer


def convert(name: str, folder: Path) -> None:
    """Fill an empty folder with the model's towers and tokenizer."""
    model, tokenizer = load(name)
    size = model.visual.preprocess_cfg["size"]
    side = size if isinstance(size, int) else size[0]
    pixels = torch.zeros(1, side, side, 3, dtype=torch.uint8)
    _export(_TextTower(model), tokenizer(["a b c"])[:, :5], folder / "text.onnx", {1: "length"})
    _export(_PictureTower(model), pixels, folder / "picture.onnx", {})
    _save(quantise(onnx.load(folder / "picture.onnx")), folder / "picture-int8.onnx")
    Tokenizer.save(tokenizer, folder / "tokens.npz")
    for file in folder.iterdir():
        with file.open("rb+") as written:
            os.fsync(written.fileno())
    write_text(folder / FACTS, json.dumps({"name": name, "side": side}))


def _export(tower: torch.nn.Module, example: torch.Tensor, path: Path, free: dict[int, str]) -> None:
    # A tower over 2 GB is exported as many files, so each gets a folder to litter.
    with warnings.catch_warnings(action="ignore"), TemporaryDirectory(dir=path.parent) as scratch:
        draft = str(Path(scratch, path.name))
        torch.onnx.export(
            tower.eval(),
            (example,),
            draft,
            input_names=["input"],
            dynamic_axes={"input": free},
            opset_version=17,
            dynamo=False,
        )
        _save(onnx.load(draft), path)


def _save(model: onnx.ModelProto, path: Path) -> None:
    """Weights go in a file of their own, which onnxruntime maps instead of parsing."""
    onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")
