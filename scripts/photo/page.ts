/** The page's script: it labels each photo that is dropped on it. */
import { at, type nn } from 'tfjs-aten';
import { transforms } from 'tfjs-aten/torchvision';

const prepare = new transforms.Compose([
  new transforms.Resize(256),
  new transforms.CenterCrop(224),
  new transforms.ToTensor(),
  new transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
]);

export async function labelDroppedPhotos(model: nn.Module): Promise<void> {
  model.eval().load_state_dict(await at.load<nn.StateDict>('model.safetensors'));
  const labels: string[] = await (await fetch('labels.json')).json();
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', async (event) => {
    event.preventDefault();
    const photo = await createImageBitmap(event.dataTransfer?.files[0] as File, { colorSpaceConversion: 'none' });
    const logits: at.Tensor = at.no_grad(() => model(prepare(photo).unsqueeze(0))).index(0);
    const answer = Object.assign(document.createElement('output'), { textContent: labels[logits.argmax().item()] });
    answer.dataset.logits = JSON.stringify(logits);
    document.body.append(answer);
  });
  document.body.append('Drop a photo');
}
