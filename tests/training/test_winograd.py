import pytest

torch = pytest.importorskip("torch")


@pytest.mark.parametrize(("height", "width", "dilation"), [(8, 12, 1), (64, 64, 1), (16, 8, 2), (6, 9, 1)])
def test_answers_and_gradients_are_those_of_a_plain_convolution(height, width, dilation):
    from notula.training.winograd import WinogradConv

    torch.manual_seed(0)
    layer, images = WinogradConv(20, 7, dilation), torch.randn(5, 20, height, width, requires_grad=True)
    pull = torch.randn(5, 7, height, width)

    def outcome(answers):
        return answers, *torch.autograd.grad(answers, [images, layer.weight], pull)

    plain = torch.nn.functional.conv2d(images, layer.weight, padding=dilation, dilation=dilation)
    for own, expected in zip(outcome(layer(images)), outcome(plain), strict=True):
        assert (own - expected).abs().max() < 1e-4 * expected.abs().max()
