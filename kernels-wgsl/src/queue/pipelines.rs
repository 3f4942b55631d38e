//! Compiles a shader. Every shader binds its input at 0, its output at 1 and a constant table at 2.

use warpmark_shared::backend::DeviceError;
use wgpu::{BufferBindingType, BufferUsages};

use crate::gpu::{Gpu, one_line};

pub struct Shader {
    pub source: String,
    /// The values of the shader's `override` constants, for each pipeline to be made.
    pub pipelines: Vec<Vec<(&'static str, f64)>>,
    pub table: Vec<[u32; 4]>,
    /// Which of the input and the table are bound as `uniform`; otherwise they are `storage`.
    pub uniform_input: bool,
    pub uniform_table: bool,
}

pub struct Pipelines {
    pipelines: Vec<wgpu::ComputePipeline>,
    layout: wgpu::BindGroupLayout,
    table: wgpu::Buffer,
}

impl Pipelines {
    pub async fn new(gpu: Gpu, shader: Shader, checked: bool) -> Result<Self, DeviceError> {
        let compile = async move || Self::compile(&gpu, &shader, checked).await;
        // A browser compiles in another process anyway.
        #[cfg(target_arch = "wasm32")]
        return compile().await;
        #[cfg(not(target_arch = "wasm32"))]
        warpmark_shared::backend::compile_aside(move || pollster::block_on(compile())).await
    }

    async fn compile(gpu: &Gpu, shader: &Shader, checked: bool) -> Result<Self, DeviceError> {
        let device = &gpu.device;
        let scopes = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation]
            .map(|kind| device.push_error_scope(kind));
        let readable = |uniform| {
            if uniform { BufferBindingType::Uniform } else { BufferBindingType::Storage { read_only: true } }
        };
        let types = [
            readable(shader.uniform_input),
            BufferBindingType::Storage { read_only: false },
            readable(shader.uniform_table),
        ];
        let entries: Vec<_> = (0..)
            .zip(types)
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                count: None,
            })
            .collect();
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let source = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(shader.source.as_str().into()),
        };
        let checks = if checked {
            wgpu::ShaderRuntimeChecks::checked()
        } else {
            wgpu::ShaderRuntimeChecks::unchecked()
        };
        // SAFETY: only this crate's own shaders run unchecked. Their loops end, and they index by tube
        // ids and event sizes that the input types bound.
        let module = unsafe { device.create_shader_module_trusted(source, checks) };
        let compile = |constants: &Vec<_>| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    zero_initialize_workgroup_memory: checked,
                },
                cache: None,
            })
        };
        let pipelines = shader.pipelines.iter().map(compile).collect();
        let [outer, inner] = scopes;
        let (invalid, internal) = (inner.pop(), outer.pop());
        if let Some(error) = invalid.await.or(internal.await) {
            return Err(DeviceError::Build(one_line(error)));
        }
        let table = gpu.constant_buffer(
            bytemuck::cast_slice(&shader.table),
            BufferUsages::UNIFORM | BufferUsages::STORAGE,
        );
        gpu.check().map(|()| Self { pipelines, layout, table })
    }

    pub fn get(&self, nth: usize) -> &wgpu::ComputePipeline {
        &self.pipelines[nth]
    }

    pub fn bind(&self, gpu: &Gpu, input: &wgpu::Buffer, output: &wgpu::Buffer) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip([input, output, &self.table])
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}
